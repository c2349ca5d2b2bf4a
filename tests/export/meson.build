core_tests += files(
  'test-export.c',
)
