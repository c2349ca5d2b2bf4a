gui_sources += files(
  'hl-export-png.c',
  'hl-flame-graph.c',
  'hl-flame-painter.c',
  'hl-flame-view.c',
)
