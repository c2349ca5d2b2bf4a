core_sources += files(
  'hl-callgrind-recorder.c',
  'hl-cprofile-recorder.c',
  'hl-gcov-recorder.c',
  'hl-gprof-recorder.c',
  'hl-heaptrack-recorder.c',
  'hl-perf-recorder.c',
  'hl-recorder.c',
  'hl-run-plan.c',
  'hl-sampler-recorder.c',
)
