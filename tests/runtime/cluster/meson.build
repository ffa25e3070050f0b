test_sources += files(
  'coordinator_test.cpp',
  'dlog_test.cpp',
  'ecm_test.cpp',
  'local_cluster.cpp',
)
