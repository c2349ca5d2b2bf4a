# Benchmarks of the window. The scripts beside them start them; see docs/performance.md.
foreach name : ['bench-features', 'bench-upkeep']
  executable(name, name + '.c', dependencies: window_test_dep)
endforeach

foreach name : ['bench-cancel', 'bench-job']
  executable(name, name + '.c', dependencies: test_dep)
endforeach
