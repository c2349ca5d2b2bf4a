gui_sources += files(
  'hl-timeline-view-input.c',
  'hl-timeline-view.c',
)
