core_tests += files(
  'test-packages.c',
)
