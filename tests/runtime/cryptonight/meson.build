test_paths += [
  'runtime/cryptonight/cryptonight_test.cpp',
]
