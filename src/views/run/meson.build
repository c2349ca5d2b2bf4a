gui_sources += files(
  'hl-config-chooser.c',
  'hl-experiment-plot.c',
  'hl-experiment-view.c',
  'hl-experiment-window.c',
  'hl-history-experiments.c',
  'hl-history-listing.c',
  'hl-history-panel.c',
  'hl-list-rows.c',
  'hl-process-chooser.c',
  'hl-run-copier.c',
  'hl-run-panel.c',
  'hl-target-chooser.c',
)
