runtime_paths += [
  'gpu/field.cpp',
  'gpu/image.cpp',
  'gpu/processors.cpp',
]
