test_paths += [
  'runtime/ecm/factoring_test.cpp',
  'runtime/ecm/fields_test.cpp',
  'runtime/ecm/save_line_test.cpp',
  'runtime/ecm/stage1_test.cpp',
  'runtime/ecm/stage2_test.cpp',
  'runtime/ecm/state_test.cpp',
  'runtime/ecm/trial.cpp',
]
