core_sources += files(
  'hl-cells.c',
  'hl-change-words.c',
  'hl-code-words.c',
  'hl-figure-words.c',
  'hl-flame-changes.c',
  'hl-flame-layout.c',
  'hl-graph-labels.c',
  'hl-palette.c',
  'hl-present.c',
  'hl-query-words.c',
  'hl-run-words.c',
  'hl-split-words.c',
  'hl-wait-words.c',
)

subdir('findings')
