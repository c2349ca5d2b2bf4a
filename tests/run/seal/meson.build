slow_tests += files(
  'test-checkouts.c',
)
