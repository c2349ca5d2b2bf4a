quick_tests += files(
  'test-present.c',
)
