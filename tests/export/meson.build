quick_tests += files(
  'test-export.c',
)
