runtime_paths += [
  'bench/benchmark.cpp',
  'bench/field_operations.cpp',
  'bench/images.cpp',
  'bench/powers.cpp',
  'bench/walks.cpp',
]
