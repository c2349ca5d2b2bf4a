core_sources += files(
  'hl-rprof-frames.c',
  'hl-rprof.c',
)
