quick_tests += files(
  'test-lprof.c',
  'test-pstats.c',
)
