core_sources += files(
  'hl-pprof-frames.c',
  'hl-pprof-tables.c',
  'hl-pprof.c',
)
