datadir = get_option('datadir')

mime_types = [
  'application/x-cpuprofile',
  'application/x-firefox-profile-json',
  'application/x-gcov-json',
  'application/x-gmon',
  'application/x-heaptrack',
  'application/x-hotline',
  'application/x-java-flight-recording',
  'application/x-kcachegrind',
  'application/x-lprof',
  'application/x-perf-data',
  'application/x-pprof',
  'application/x-pstats',
  'application/x-speedscope-json',
  'application/x-trace-event-json',
  'application/x-valgrind-massif',
  'text/x-folded-stacks',
  'text/x-gprof',
  'text/x-rprof',
  'text/x-vtune-top-down',
]

facts = {
  'app_id': app_id,
  'bindir': get_option('prefix') / get_option('bindir'),
  'mime_types': ';'.join(mime_types) + ';',
}

desktop_file = i18n.merge_file(
  input: configure_file(input: 'hotline.desktop.in.in', output: '@BASENAME@', configuration: facts),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

metainfo = i18n.merge_file(
  input: configure_file(input: 'hotline.metainfo.xml.in.in', output: '@BASENAME@', configuration: facts),
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

install_data('hotline.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
install_data('icons/hotline.svg', rename: app_id + '.svg',
             install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons/hotline-symbolic.svg', rename: app_id + '-symbolic.svg',
             install_dir: datadir / 'icons/hicolor/symbolic/apps')

gnome.post_install(
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)
