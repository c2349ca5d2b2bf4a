core_sources += files(
  'hl-alignment.c',
  'hl-comparison.c',
  'hl-counterparts.c',
  'hl-disturbance.c',
  'hl-evidence.c',
  'hl-growth.c',
  'hl-verdict.c',
)
