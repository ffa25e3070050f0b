test_paths += [
  'runtime/dlog/solver_test.cpp',
  'runtime/dlog/walks_test.cpp',
]
