core_sources += files(
  'hl-job-path.c',
  'hl-runtimes.c',
  'hl-states.c',
)
