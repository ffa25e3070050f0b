test_paths += [
  'runtime/gpu/processors_test.cpp',
  'runtime/gpu/routines_test.cpp',
]
