# The plugins that come with Hotline, and the programs that those start.
plugins = []

matio = dependency('matio', version: '>= 1.5.21', required: get_option('matio'),
                   include_type: 'system')
if matio.found()
  glib = dependency('glib-2.0')
  plugins += shared_module('mat',
    'mat/hl-mat-plugin.c', 'mat/hl-matlab.c', 'mat/hl-octave.c',
    name_prefix: '',
    include_directories: includes,
    dependencies: [dependency('gio-unix-2.0'), dependency('dl')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
  )
  plugins += executable('hotline-mat', 'mat/hl-mat-main.c', 'mat/hl-mat-fields.c',
    include_directories: includes,
    dependencies: [glib, matio],
    export_dynamic: true,
    install: true,
    install_dir: plugin_dir,
  )
endif

# As for the helpers, the build folder gets a link where the programs look. That must not be outside
# it, as a libdir outside the prefix would be.
plugins_build_dir = meson.current_build_dir()
plugin_link = plugin_dir.strip('/')
installed_path = meson.project_build_root() / 'src' / plugin_link
run_command('mkdir', '-p', fs.parent(installed_path), check: true)
run_command('ln', '-sfnr', plugins_build_dir, installed_path, check: true)
