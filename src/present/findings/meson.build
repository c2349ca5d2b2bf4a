core_sources += files(
  'hl-finding-words.c',
  'hl-words-cache.c',
  'hl-words-calls.c',
  'hl-words-caveats.c',
  'hl-words-coverage.c',
  'hl-words-hot.c',
  'hl-words-imbalance.c',
  'hl-words-library.c',
  'hl-words-python-waits.c',
  'hl-words-server.c',
  'hl-words-vectors.c',
  'hl-words-workers.c',
)
