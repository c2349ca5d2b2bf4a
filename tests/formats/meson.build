quick_tests += files(
  'test-callgrind.c',
  'test-clang-remarks.c',
  'test-cpuprofile.c',
  'test-emptiness.c',
  'test-faults.c',
  'test-firefox.c',
  'test-folded.c',
  'test-gcov.c',
  'test-heaptrack.c',
  'test-jfr.c',
  'test-loader.c',
  'test-massif.c',
  'test-plugins.c',
  'test-pprof.c',
  'test-rprof.c',
  'test-speedscope.c',
  'test-trace-event.c',
  'test-vtune.c',
)
slow_tests += files(
  'test-limits.c',
)

subdir('gprof')
subdir('io')
subdir('perf')
subdir('python')
