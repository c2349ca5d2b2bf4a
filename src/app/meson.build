gui_sources += files(
  'hl-application.c',
  'hl-example.c',
  'hl-header.c',
  'hl-page-comparing.c',
  'hl-page-experimenting.c',
  'hl-page-exporting.c',
  'hl-page-opening.c',
  'hl-page-running.c',
  'hl-page.c',
  'hl-preferences-window.c',
  'hl-recent.c',
  'hl-renderer.c',
  'hl-start-page.c',
  'hl-window-actions.c',
  'hl-window.c',
)

gui_dep = declare_dependency(
  link_whole: static_library('hotline-gui', gui_sources, resources, dependencies: [state_dep, gui_deps]),
  dependencies: [state_dep, gui_deps],
)

hotline = executable('hotline', 'main.c', dependencies: gui_dep, install: true)
