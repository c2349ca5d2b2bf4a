core_tests += files(
  'test-verdicts.c',
  'test-written-files.c',
)
