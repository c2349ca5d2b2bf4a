core_sources += files(
  'hl-experiment-file.c',
  'hl-experiment-history.c',
  'hl-experiment-run.c',
  'hl-experiment-table.c',
  'hl-experiment-words.c',
  'hl-experiment.c',
  'hl-file-costs.c',
  'hl-mixture.c',
  'hl-rounds.c',
  'hl-snippet.c',
  'hl-trial-run.c',
)
