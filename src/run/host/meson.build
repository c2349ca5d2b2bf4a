core_sources += files(
  'hl-host-descriptors.c',
  'hl-host-files.c',
  'hl-host-flatpak.c',
  'hl-host-output.c',
  'hl-host-programs.c',
  'hl-host.c',
  'hl-load-meter.c',
)
