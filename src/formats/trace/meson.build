core_sources += files(
  'hl-trace-event.c',
  'hl-trace-frames.c',
  'hl-trace-tracks.c',
)
