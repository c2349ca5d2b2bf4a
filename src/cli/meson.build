cli_sources = files(
  'hl-cli-messages.c',
  'hl-cli-options.c',
  'hl-cli-proving.c',
  'hl-cli-recording.c',
  'hl-cli-run-options.c',
  'hl-cli-sharing.c',
  'hl-cli-verdict.c',
  'hl-markdown.c',
  'hl-reading.c',
  'hl-table-writer.c',
  'main.c',
)

subdir('commands')

hotline_cli = executable('hotline-cli', cli_sources, dependencies: core_dep, install: true)
