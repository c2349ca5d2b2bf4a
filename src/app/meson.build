gui_sources += files(
  'hl-application.c',
  'hl-comparing.c',
  'hl-example.c',
  'hl-exporting.c',
  'hl-header.c',
  'hl-opening.c',
  'hl-page.c',
  'hl-placeholder.c',
  'hl-preferences-window.c',
  'hl-proving.c',
  'hl-recent.c',
  'hl-renderer.c',
  'hl-revisions.c',
  'hl-run-dialogs.c',
  'hl-running.c',
  'hl-start-page.c',
  'hl-tab-queue.c',
  'hl-window.c',
)

gui_dep = declare_dependency(
  link_whole: static_library('hotline-gui', gui_sources, resources, dependencies: [state_dep, gui_deps]),
  dependencies: [state_dep, gui_deps],
)

hotline = executable('hotline', 'main.c', dependencies: gui_dep, install: true)
