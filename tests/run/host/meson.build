slow_tests += files(
  'test-flatpak.c',
  'test-streams.c',
)
