core_sources += files(
  'hl-alignment.c',
  'hl-comparison.c',
  'hl-counterparts.c',
  'hl-credit.c',
  'hl-disturbance.c',
  'hl-edited-function.c',
  'hl-elapsed-costs.c',
  'hl-evidence.c',
  'hl-growth.c',
  'hl-row-totals.c',
  'hl-speedup.c',
  'hl-verdict.c',
)
