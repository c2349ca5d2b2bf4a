core_sources += files(
  'hl-check-rules.c',
  'hl-check-runs.c',
  'hl-check.c',
  'hl-ignore-rule.c',
  'hl-line-pattern.c',
  'hl-mismatch.c',
  'hl-outcome.c',
  'hl-variation.c',
)
