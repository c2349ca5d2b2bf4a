gui_sources += files(
  'hl-view.c',
)
