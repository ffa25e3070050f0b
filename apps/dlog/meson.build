part_paths += [
  'dlog/exact_json.cpp',
  'dlog/options.cpp',
  'dlog/rows.cpp',
]
