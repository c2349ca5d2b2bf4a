core_tests += files(
  'test-record.c',
)
