gui_sources += files(
  'hl-code-view.c',
  'hl-cost-gutter.c',
  'hl-external-editor.c',
  'hl-jump-arrows.c',
  'hl-loops-view.c',
  'hl-machine-view.c',
  'hl-source-buffer.c',
  'hl-source-place.c',
  'hl-source-saving.c',
  'hl-source-view.c',
)
