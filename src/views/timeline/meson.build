gui_sources += files(
  'hl-timeline-view.c',
)
