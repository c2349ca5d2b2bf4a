quick_tests += files(
  'test-channel.c',
)
slow_tests += files(
  'test-slurm.c',
  'test-ssh.c',
)
