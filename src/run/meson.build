core_sources += files(
  'hl-run-result.c',
  'hl-runner-checks.c',
  'hl-runner-likeness.c',
  'hl-runner-record.c',
  'hl-runner-store.c',
  'hl-runner-turns.c',
  'hl-runner.c',
)

subdir('build')
subdir('experiment')
subdir('host')
subdir('loops')
subdir('project')
subdir('prove')
subdir('record')
subdir('store')
