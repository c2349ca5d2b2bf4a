core_sources += files(
  'hl-findings-python-habits.c',
  'hl-findings-python-libraries.c',
  'hl-findings-python-parallel.c',
  'hl-findings-python-programs.c',
  'hl-python-calls.c',
  'hl-python-lines.c',
  'hl-python-names.c',
  'hl-python-source.c',
)
