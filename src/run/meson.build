core_sources += files(
  'hl-build-errors.c',
  'hl-build.c',
  'hl-callgrind-recorder.c',
  'hl-gprof-recorder.c',
  'hl-host.c',
  'hl-project.c',
  'hl-recorder.c',
  'hl-run-config.c',
  'hl-run-result.c',
  'hl-runner.c',
)
