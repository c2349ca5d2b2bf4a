foreach name : ['bench-features', 'bench-upkeep']
  executable(name, name + '.c', dependencies: window_test_dep)
endforeach
