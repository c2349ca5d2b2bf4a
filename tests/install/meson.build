quick_tests += files(
  'test-packages.c',
)
