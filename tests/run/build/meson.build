slow_tests += files(
  'test-builds.c',
)
