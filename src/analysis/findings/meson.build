core_sources += files(
  'hl-findings-caveats.c',
  'hl-findings-code.c',
  'hl-findings-coverage.c',
  'hl-findings-hot.c',
  'hl-findings-imbalance.c',
  'hl-findings-library.c',
  'hl-findings-vectors.c',
  'hl-findings-waiting.c',
  'hl-findings-workers.c',
  'hl-findings.c',
  'hl-library-rules.c',
)
