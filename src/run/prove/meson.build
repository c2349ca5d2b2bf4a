core_sources += files(
  'hl-check-rules.c',
  'hl-check-runs.c',
  'hl-check.c',
  'hl-outcome.c',
  'hl-report.c',
  'hl-survey.c',
)
