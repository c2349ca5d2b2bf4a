quick_tests += files(
  'test-private.c',
)
slow_tests += files(
  'test-stored-runs.c',
)
