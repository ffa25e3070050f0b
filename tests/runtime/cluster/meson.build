test_paths += [
  'runtime/cluster/coordinator_test.cpp',
  'runtime/cluster/dlog_test.cpp',
  'runtime/cluster/ecm_test.cpp',
  'runtime/cluster/local_cluster.cpp',
]
