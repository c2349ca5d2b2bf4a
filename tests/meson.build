test_variables = {
  'BUILD': meson.project_build_root(),
  'G_DEBUG': 'fatal-warnings',
  'GIO_USE_VFS': 'local',
  'HOTLINE_CLI': hotline_cli.full_path(),
  'LC_ALL': 'C.UTF-8',
  'PROGRAMS': meson.current_source_dir() / 'programs',
}
test_env = environment(test_variables)

test_dep = declare_dependency(
  link_with: static_library('hotline-test', 'hl-test.c', 'hl-test-runner.c', dependencies: core_dep),
  dependencies: core_dep,
)

# Each is built from test-NAME.c.
core_tests = [
  'analysis', 'builds', 'callgrind', 'cli', 'comparison', 'cprofile', 'cpuprofile', 'emptiness',
  'executions', 'experiments', 'export', 'faults', 'findings', 'firefox', 'flatpak', 'folded',
  'gcov', 'gmon', 'gprof', 'heaptrack', 'json', 'limits', 'lines', 'loader', 'locale', 'lprof',
  'massif', 'packages', 'perf-data', 'perf-recordings', 'perf-script', 'plugins', 'pprof',
  'present', 'private', 'processes', 'projects', 'pstats', 'query', 'recorders', 'runner', 'shares',
  'source-files', 'speedscope', 'stored-runs', 'streams', 'trace-event', 'transforms', 'unwind',
  'verdicts', 'vtune', 'written-files',
]

if host_machine.cpu_family() == 'x86_64'
  core_tests += ['loops', 'sampler']
endif

foreach name : core_tests
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: test_dep),
       env: test_env, depends: [hotline_cli, companions], protocol: 'tap', timeout: 300)
endforeach

subdir('fuzz')

if not get_option('gui')
  subdir_done()
endif

test('desktop', executable('test-desktop', 'test-desktop.c', dependencies: test_dep),
     env: test_env, protocol: 'tap', timeout: 300,
     depends: [hotline, hotline_cli, companions, catalogues, desktop_file, metainfo])

subdir('window')
