runtime_paths += [
  'gpu/device_selector.cpp',
  'gpu/field.cpp',
  'gpu/image.cpp',
]
