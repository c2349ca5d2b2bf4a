core_sources += files(
  'hl-build-compilers.c',
  'hl-build-copy.c',
  'hl-build-errors.c',
  'hl-build-files.c',
  'hl-build-flagged.c',
  'hl-build-guess.c',
  'hl-build-ledger.c',
  'hl-build-pickle.c',
  'hl-build-products.c',
  'hl-build-proposal.c',
  'hl-build-relocator.c',
  'hl-build-step.c',
  'hl-build-survey.c',
  'hl-build-units.c',
  'hl-build.c',
  'hl-built-program.c',
  'hl-libtool.c',
  'hl-remark-finder.c',
)

stand_in = import('fs').read('hl-stand-in.sh').replace('\\', '\\\\').replace('"', '\\"')
configure_file(output: 'hl-stand-in.h',
               configuration: {'HL_STAND_IN': '"' + stand_in.replace('\n', '\\n') + '"'})
