test_sources += files(
  'device_selector_test.cpp',
  'kernel_cache_test.cpp',
  'on_demand_test.cpp',
  'placing_test.cpp',
  'routines_test.cpp',
)
