core_sources += files(
  'hl-pprof-frames.c',
  'hl-pprof.c',
)
