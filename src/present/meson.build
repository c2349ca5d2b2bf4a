core_sources += files(
  'hl-flame-changes.c',
  'hl-flame-layout.c',
  'hl-loop-words.c',
  'hl-palette.c',
  'hl-present.c',
  'hl-run-words.c',
)
