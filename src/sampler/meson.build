# The programs and libraries that only Hotline starts.
companions = []

fs = import('fs')
foreach name : ['callgrind', 'cprofile', 'gcov', 'heaptrack', 'perf', 'sweep']
  companions += fs.copyfile('hotline-' + name,
                            install: true, install_dir: companion_dir, install_mode: 'rwxr-xr-x')
endforeach
# The builds that Hotline starts look for headers here.
companions += fs.copyfile('../run/hotline.h', 'hotline.h', install: true, install_dir: companion_dir)

# They go into programs that have no sanitizer's runtime.
preloads = {
  'hotline-preload': ['hl-preload.c', 'hl-preload-callgrind.c'],
  'hotline-heaptrack': ['hl-preload-heaptrack.c'],
}
foreach name, sources : preloads
  companions += shared_module(name, sources,
    include_directories: includes,
    dependencies: cc.find_library('dl', required: false),
    c_args: '-fno-sanitize=all',
    link_args: '-fno-sanitize=all',
    install: true,
    install_dir: companion_dir,
  )
endforeach

foreach name : ['confine', 'drain', 'proxy']
  companions += executable('hotline-' + name, 'hl-@0@-main.c'.format(name),
    include_directories: includes,
    install: true,
    install_dir: companion_dir,
  )
endforeach

# Stored configurations name it.
companions += executable('hotline-build', 'hl-build-main.c',
  dependencies: core_dep,
  install: true,
  install_dir: companion_dir,
)

# It reads and sets the registers of x86-64.
if host_machine.cpu_family() == 'x86_64'
  companions += executable('hotline-sampler',
    files(
      'hl-journal.c',
      'hl-procfs.c',
      'hl-relay.c',
      'hl-sampler-main.c',
      'hl-tracer-aside.c',
      'hl-tracer-calls.c',
      'hl-tracer-cores.c',
      'hl-tracer-events.c',
      'hl-tracer-samples.c',
      'hl-tracer-stacks.c',
      'hl-tracer.c',
    ),
    dependencies: core_dep,
    install: true,
    install_dir: companion_dir,
  )
endif
