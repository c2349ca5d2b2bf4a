core_sources += files(
  'hl-loop-report.c',
  'hl-mca.c',
)
