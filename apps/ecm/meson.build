part_sources += files(
  'find_notices.cpp',
  'number_queue.cpp',
  'options.cpp',
  'report.cpp',
  'run_files.cpp',
  'summary.cpp',
  'transcript.cpp',
)
