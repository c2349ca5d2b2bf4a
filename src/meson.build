includes = include_directories('.', '..')

core_sources = []
subdir('model')
subdir('symbols')
subdir('formats')
subdir('analysis')
subdir('run')

core_dep = declare_dependency(
  link_with: static_library('hotline-core', core_sources,
                            include_directories: includes, dependencies: core_deps),
  include_directories: includes,
  dependencies: core_deps,
)

subdir('sampler')
subdir('cli')

if get_option('gui')
  gui_sources = []
  subdir('views')
  subdir('app')
endif
