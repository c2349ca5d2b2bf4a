quick_tests += files(
  'test-record.c',
)
