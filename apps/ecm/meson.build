part_paths += [
  'ecm/find_notices.cpp',
  'ecm/number_queue.cpp',
  'ecm/options.cpp',
  'ecm/report.cpp',
  'ecm/run_files.cpp',
  'ecm/summary.cpp',
  'ecm/transcript.cpp',
]
