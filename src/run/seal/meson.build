core_sources += files(
  'hl-checkout.c',
  'hl-layer.c',
  'hl-mounts.c',
  'hl-seal.c',
  'hl-testbed.c',
  'hl-tree-copy.c',
)
