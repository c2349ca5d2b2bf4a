core_sources += files(
  'hl-execution.c',
  'hl-run-controls.c',
  'hl-run-result.c',
  'hl-run-setup.c',
  'hl-runner.c',
  'hl-scratch.c',
  'hl-series.c',
)

subdir('bisect')
subdir('build')
subdir('check')
subdir('experiment')
subdir('host')
subdir('loops')
subdir('project')
subdir('prove')
subdir('record')
subdir('remote')
subdir('seal')
subdir('server')
subdir('store')
subdir('targets')
subdir('version')
