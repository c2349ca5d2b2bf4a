core_sources += files(
  'hl-experiment-run.c',
  'hl-experiment-table.c',
  'hl-experiment-words.c',
  'hl-experiment.c',
  'hl-trial-run.c',
)
