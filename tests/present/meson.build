core_tests += files(
  'test-present.c',
)
