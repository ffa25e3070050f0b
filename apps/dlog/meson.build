part_paths += [
  'dlog/options.cpp',
  'dlog/rows.cpp',
]
