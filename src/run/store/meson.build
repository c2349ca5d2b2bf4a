core_sources += files(
  'hl-export-run.c',
  'hl-finished-run.c',
  'hl-mask.c',
  'hl-private-files.c',
  'hl-redaction.c',
  'hl-run-saving.c',
  'hl-snapshot.c',
)
