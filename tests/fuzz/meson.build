# Every build compiles the harness, so that it keeps up with the code.
fuzz_harness = static_library('hotline-fuzz', 'hl-fuzz-binary.c', 'hl-fuzz-jit-dump.c',
                              'hl-fuzz-profile.c', 'hl-fuzzer.c', dependencies: test_dep)

if get_option('fuzz')
  executable('hotline-fuzzer', link_whole: fuzz_harness, link_args: '-fsanitize=fuzzer',
             dependencies: test_dep)
endif
