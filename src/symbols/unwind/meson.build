core_sources += files(
  'hl-address-space.c',
  'hl-cfi-expression.c',
  'hl-epilogue.c',
  'hl-function-extent.c',
  'hl-named-frames.c',
  'hl-runtime-entries.c',
  'hl-stack-table.c',
  'hl-unwind-rule.c',
  'hl-unwinder.c',
)
