includes = include_directories('.', '..')

core_sources = []
subdir('base')
subdir('model')
subdir('symbols')
subdir('analysis')
subdir('present')
subdir('formats')
subdir('export')
subdir('run')

core_dep = declare_dependency(
  link_with: static_library('hotline-core', core_sources,
                            include_directories: includes, dependencies: core_deps),
  include_directories: includes,
  dependencies: core_deps,
)

install_headers('formats/hotline-plugin.h', subdir: 'hotline')
import('pkgconfig').generate(
  name: 'hotline-plugin',
  description: 'The interface for plugins that teach Hotline a profile format',
  subdirs: 'hotline',
  variables: {'plugindir': '${prefix}' / plugin_dir},
)

subdir('sampler')
subdir('helpers')
subdir('plugins')
subdir('cli')
subdir('state')

if get_option('gui')
  gui_sources = []
  subdir('widgets')
  subdir('views')
  subdir('app')
endif
