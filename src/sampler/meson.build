# The programs and libraries that only Hotline starts.
companions = []

configure_file(input: 'hotline-build', output: 'hotline-build', copy: true,
               install_dir: companion_dir, install_mode: 'rwxr-xr-x')
