quick_tests += files(
  'test-verdicts.c',
)
slow_tests += files(
  'test-written-files.c',
)
