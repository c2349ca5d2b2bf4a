core_tests += files(
  'test-builds.c',
)
