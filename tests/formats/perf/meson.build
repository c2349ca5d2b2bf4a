quick_tests += files(
  'test-perf-data.c',
  'test-perf-script.c',
)
slow_tests += files(
  'test-perf-recordings.c',
)
