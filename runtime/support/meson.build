runtime_sources += files(
  'database.cpp',
  'folders.cpp',
  'locked_file.cpp',
  'memory.cpp',
  'output_file.cpp',
  'parallel.cpp',
  'quantities.cpp',
  'state_folder.cpp',
  'state_store.cpp',
  'subprocess.cpp',
)
