cli_sources += files(
  'hl-cli-annotate.c',
  'hl-cli-callers.c',
  'hl-cli-diff.c',
  'hl-cli-disassemble.c',
  'hl-cli-experiment.c',
  'hl-cli-explain.c',
  'hl-cli-export.c',
  'hl-cli-info.c',
  'hl-cli-loops.c',
  'hl-cli-record.c',
  'hl-cli-report.c',
  'hl-cli-threads.c',
)
