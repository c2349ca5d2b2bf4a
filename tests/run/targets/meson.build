quick_tests += files(
  'test-targets.c',
)
slow_tests += files(
  'test-target-builds.c',
)
