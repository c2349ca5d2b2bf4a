gui_sources += files(
  'hl-console.c',
  'hl-dialogs.c',
  'hl-pane.c',
  'hl-pty.c',
  'hl-row-count.c',
  'hl-table-cell.c',
  'hl-table-row.c',
  'hl-table.c',
)
