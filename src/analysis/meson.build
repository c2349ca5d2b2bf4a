subdir('code')
subdir('compare')
subdir('findings')
subdir('graph')
subdir('query')

# TRANSITIONAL: this belongs in the list of src/model/meson.build.
core_sources += files('../model/hl-known-ratios.c')
