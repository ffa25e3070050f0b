test_sources += files(
  'factoring_test.cpp',
  'fields_test.cpp',
  'save_line_test.cpp',
  'stage1_test.cpp',
  'stage2_test.cpp',
  'state_test.cpp',
  'trial.cpp',
)
