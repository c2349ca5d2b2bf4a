core_tests += files(
  'test-private.c',
  'test-stored-runs.c',
)
