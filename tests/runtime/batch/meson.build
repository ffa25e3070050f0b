test_paths += [
  'runtime/batch/batch_test.cpp',
]
