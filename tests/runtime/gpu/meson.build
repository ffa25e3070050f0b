test_paths += [
  'runtime/gpu/device_selector_test.cpp',
  'runtime/gpu/routines_test.cpp',
]
