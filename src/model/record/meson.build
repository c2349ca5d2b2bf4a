core_sources += files(
  'hl-record-variant.c',
  'hl-record.c',
  'hl-run-config.c',
  'hl-run-facts-variant.c',
  'hl-run-facts.c',
)
