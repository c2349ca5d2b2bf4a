gui_sources += files(
  'hl-graph-layout.c',
  'hl-graph-view-drawing.c',
  'hl-graph-view-input.c',
  'hl-graph-view.c',
)
