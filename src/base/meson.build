core_sources += files(
  'hl-error.c',
  'hl-id-table.c',
  'hl-installation.c',
  'hl-output-file.c',
  'hl-path.c',
  'hl-sandbox.c',
  'hl-settings-file.c',
  'hl-sums.c',
  'hl-words.c',
)
