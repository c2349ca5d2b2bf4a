slow_tests += files(
  'test-cprofile.c',
  'test-java.c',
  'test-processes.c',
  'test-recorders.c',
  'test-rprof-recorder.c',
)
