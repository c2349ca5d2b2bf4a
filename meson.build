project('hotline', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.64.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.hotline.Hotline'
resource_path = '/' + app_id.replace('.', '/')
# Where the programs and libraries that only Hotline starts are installed.
helper_dir = get_option('libexecdir') / 'hotline'
plugin_dir = get_option('libdir') / 'hotline' / 'plugins'

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

# Debian 12's versions. The macros below make any newer API a compile-time warning.
core_deps = [
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('gio-unix-2.0'),
  dependency('gmodule-no-export-2.0'),
  dependency('libelf'),
  dependency('libdw'),
  dependency('liblzma'),
  dependency('libzstd'),
  dependency('yajl', version: '>= 2.1'),
  dependency('yaml-0.1'),
  dependency('capstone', version: '>= 4.0'),
  dependency('dl'),
  dependency('libxxhash', version: '>= 0.8').partial_dependency(compile_args: true),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  cc.find_library('m'),
]
if get_option('gui')
  gui_deps = [
    dependency('gtk4', version: '>= 4.8'),
    dependency('libadwaita-1', version: '>= 1.2'),
    dependency('gtksourceview-5', version: '>= 5.6'),
    dependency('libgvc'),
    dependency('vte-2.91-gtk4', version: '>= 0.70'),
  ]
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="hotline"',
  '-DGETTEXT_PACKAGE="@0@"'.format(meson.project_name()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  '-DGTK_SOURCE_VERSION_MIN_REQUIRED=GTK_SOURCE_VERSION_5_6',
  '-DGTK_SOURCE_VERSION_MAX_ALLOWED=GTK_SOURCE_VERSION_5_6',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  language: 'c',
)

if get_option('fuzz')
  # Clang counts NULL + 0 as an overflow, and that is how the end of an empty table is found.
  fuzz_flags = ['-fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow',
                '-fno-sanitize=pointer-overflow', '-fno-sanitize-recover=all']
  add_project_arguments(fuzz_flags, language: 'c')
  add_project_link_arguments(fuzz_flags, language: 'c')
endif

config = configuration_data()
config.set_quoted('HL_APP_ID', app_id)
config.set_quoted('HL_RESOURCE_PATH', resource_path)
config.set_quoted('HL_VERSION', meson.project_version())
config.set_quoted('HL_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('HL_HELPER_DIR_FROM_BIN', '..' / helper_dir)
config.set_quoted('HL_PLUGIN_DIR_FROM_BIN', '..' / plugin_dir)
configure_file(output: 'config.h', configuration: config)

if get_option('gui')
  subdir('data')
  subdir('ui')
endif
subdir('data/manual')
subdir('po')
subdir('src')
subdir('tests')
