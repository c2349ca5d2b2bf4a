core_tests += files(
  'test-experiments.c',
)
