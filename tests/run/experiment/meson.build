slow_tests += files(
  'test-experiments.c',
)
