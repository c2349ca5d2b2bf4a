core_tests += files(
  'test-json.c',
)
