core_sources += files(
  'hl-lprof-calls.c',
  'hl-lprof.c',
  'hl-marshal.c',
  'hl-pickle.c',
  'hl-pstats-sampled.c',
  'hl-pstats.c',
)
