gui_sources += files(
  'hl-console.c',
  'hl-dialogs.c',
  'hl-pty.c',
  'hl-row-count.c',
  'hl-table-cell.c',
  'hl-table.c',
)
