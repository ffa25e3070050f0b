runtime_paths += [
  'gpu/choice.cpp',
  'gpu/compiler.cpp',
  'gpu/device_selector.cpp',
  'gpu/field.cpp',
  'gpu/image.cpp',
  'gpu/image_store.cpp',
  'gpu/kernel_cache.cpp',
  'gpu/kernel_provider.cpp',
]
