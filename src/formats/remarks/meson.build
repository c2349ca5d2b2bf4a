core_sources += files(
  'hl-remark-records-clang.c',
  'hl-remark-records-gcc.c',
)
