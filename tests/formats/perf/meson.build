core_tests += files(
  'test-perf-data.c',
  'test-perf-recordings.c',
  'test-perf-script.c',
)
