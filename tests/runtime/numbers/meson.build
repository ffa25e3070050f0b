test_paths += [
  'runtime/numbers/numbers_test.cpp',
]
