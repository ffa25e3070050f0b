test_paths += [
  'runtime/gpu/device_selector_test.cpp',
  'runtime/gpu/kernel_cache_test.cpp',
  'runtime/gpu/on_demand_test.cpp',
  'runtime/gpu/placing_test.cpp',
  'runtime/gpu/routines_test.cpp',
]
