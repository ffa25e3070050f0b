test_paths += [
  'runtime/input/expression_test.cpp',
  'runtime/input/reader_test.cpp',
]
