runtime_paths += [
  'support/database.cpp',
  'support/folders.cpp',
  'support/locked_file.cpp',
  'support/memory.cpp',
  'support/output_file.cpp',
  'support/parallel.cpp',
  'support/quantities.cpp',
  'support/state_folder.cpp',
  'support/state_store.cpp',
  'support/subprocess.cpp',
]
