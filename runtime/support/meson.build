runtime_paths += [
  'support/child_processes.cpp',
  'support/database.cpp',
  'support/output_file.cpp',
  'support/parallel.cpp',
  'support/quantities.cpp',
]
