core_sources += files(
  'hl-detection.c',
  'hl-entries.c',
  'hl-findings-cache.c',
  'hl-findings-calls.c',
  'hl-findings-caveats.c',
  'hl-findings-coverage.c',
  'hl-findings-hot.c',
  'hl-findings-imbalance.c',
  'hl-findings-library.c',
  'hl-findings-node.c',
  'hl-findings-python-waits.c',
  'hl-findings-r.c',
  'hl-findings-server.c',
  'hl-findings-vectors.c',
  'hl-findings-workers.c',
  'hl-findings.c',
  'hl-library-rules.c',
  'hl-tally.c',
)

subdir('parallel')
subdir('python')
