quick_tests += files(
  'test-gmon.c',
  'test-gprof.c',
)
