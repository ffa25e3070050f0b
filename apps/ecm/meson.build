part_paths += [
  'ecm/feed.cpp',
  'ecm/options.cpp',
  'ecm/report.cpp',
  'ecm/summary.cpp',
  'ecm/transcript.cpp',
]
