slow_tests += files(
  'test-written-files.c',
)
