quick_tests += files(
  'test-versions.c',
)
