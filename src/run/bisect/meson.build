core_sources += files(
  'hl-bisect-search.c',
  'hl-bisect-words.c',
  'hl-bisect.c',
  'hl-commits.c',
  'hl-revision-order.c',
)
