quick_tests += files(
  'test-run-figure.c',
  'test-sequential.c',
  'test-verdicts.c',
)
slow_tests += files(
  'test-written-files.c',
)
