slow_tests += files(
  'test-experiment-files.c',
  'test-experiments.c',
  'test-mixtures.c',
  'test-parallel-experiments.c',
)
