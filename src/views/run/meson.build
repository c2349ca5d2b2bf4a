gui_sources += files(
  'hl-experiment-plot.c',
  'hl-experiment-view.c',
  'hl-experiment-window.c',
  'hl-history-listing.c',
  'hl-history-panel.c',
  'hl-run-copier.c',
  'hl-run-panel.c',
)
