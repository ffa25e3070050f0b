part_paths += [
  'ecm/feed.cpp',
  'ecm/find_notices.cpp',
  'ecm/options.cpp',
  'ecm/report.cpp',
  'ecm/run_files.cpp',
  'ecm/summary.cpp',
  'ecm/transcript.cpp',
]
