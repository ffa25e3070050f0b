runtime_paths += [
  'api/batch.cpp',
  'api/context.cpp',
  'api/dlog.cpp',
  'api/factor.cpp',
  'api/saving.cpp',
]
