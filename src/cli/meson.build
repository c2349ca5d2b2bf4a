hotline_cli = executable('hotline-cli',
  files(
    'hl-cli-annotate.c',
    'hl-cli-callers.c',
    'hl-cli-options.c',
    'hl-cli-report.c',
    'hl-cli-threads.c',
    'hl-reading.c',
    'hl-table-writer.c',
    'main.c',
  ),
  dependencies: core_dep,
  install: true,
)
