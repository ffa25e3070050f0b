test_paths += [
  'runtime/numbers/numbers_test.cpp',
  'runtime/numbers/primality_test.cpp',
]
