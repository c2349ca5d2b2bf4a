gui_sources += files(
  'hl-graph-layout.c',
  'hl-graph-painter.c',
  'hl-graph-view.c',
)
