quick_tests += files(
  'test-run-figure.c',
  'test-sequential.c',
  'test-verdicts.c',
)
