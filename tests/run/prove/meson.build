quick_tests += files(
  'test-run-figure.c',
  'test-verdicts.c',
)
slow_tests += files(
  'test-written-files.c',
)
