core_sources += files(
  'hl-control-flow.c',
  'hl-listing-pieces.c',
  'hl-listing.c',
  'hl-loops.c',
  'hl-r-source.c',
  'hl-remarks.c',
)
