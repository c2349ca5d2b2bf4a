quick_tests += files(
  'test-json.c',
)
