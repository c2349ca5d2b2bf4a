quick_tests += files(
  'test-process-list.c',
  'test-readiness.c',
)
slow_tests += files(
  'test-load.c',
)
