# The programs and libraries that only Hotline starts.
helpers = []

fs = import('fs')
foreach name : ['callgrind', 'cargo', 'cprofile', 'gcov', 'heaptrack', 'perf', 'sweep', 'tidy']
  helpers += fs.copyfile('hotline-' + name,
                            install: true, install_dir: helper_dir, install_mode: 'rwxr-xr-x')
endforeach
# The builds that Hotline starts look for headers here.
helpers += fs.copyfile('hotline.h', install: true, install_dir: helper_dir)
helpers += fs.copyfile('hotline.jfc', install: true, install_dir: helper_dir)

helpers += fs.copyfile('hotline-rprof.R', install: true, install_dir: helper_dir)

# These libraries go into the user's programs, which may have no sanitizer's runtime.
preloads = {
  'hotline-preload': ['hl-preload.c', 'hl-preload-callgrind.c'],
  'hotline-heaptrack': ['hl-preload-heaptrack.c'],
  'hotline-rprof': ['hl-rprof-unbuffer.c'],
  'hotline-jfr': ['hl-preload-jfr.c'],
}
foreach name, sources : preloads
  helpers += shared_module(name, sources,
    include_directories: includes,
    dependencies: cc.find_library('dl', required: false),
    c_args: '-fno-sanitize=all',
    link_args: '-fno-sanitize=all',
    install: true,
    install_dir: helper_dir,
  )
endforeach

foreach name : ['confine', 'drain', 'proxy']
  helpers += executable('hotline-' + name, 'hl-@0@-main.c'.format(name),
    include_directories: includes,
    install: true,
    install_dir: helper_dir,
  )
endforeach

# Stored configurations call this program by its name, which therefore must not change.
helpers += executable('hotline-build', 'hl-build-main.c',
  dependencies: core_dep,
  install: true,
  install_dir: helper_dir,
)

foreach name : ['load', 'processes', 'remote', 'step']
  helpers += executable('hotline-' + name, 'hl-@0@-main.c'.format(name),
    dependencies: core_dep,
    install: true,
    install_dir: helper_dir,
  )
endforeach

if has_sampler
  helpers += shared_module('hotline-jit', 'hl-preload-jit.c',
    include_directories: includes,
    c_args: '-fno-sanitize=all',
    link_args: ['-fno-sanitize=all', '-nostdlib'],
    install: true,
    install_dir: helper_dir,
  )
  helpers += executable('hotline-sampler', sampler_sources,
    link_with: sampler_parts,
    dependencies: core_dep,
    install: true,
    install_dir: helper_dir,
  )
endif

# The programs in ../cli and ../app look for the helpers where they are once installed, so the
# build folder gets a link at that path.
helpers_build_dir = meson.current_build_dir()
installed_path = meson.project_build_root() / 'src' / helper_dir
run_command('mkdir', '-p', fs.parent(installed_path), check: true)
run_command('ln', '-sfnr', helpers_build_dir, installed_path, check: true)
