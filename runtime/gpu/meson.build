runtime_sources += files(
  'choice.cpp',
  'compiler.cpp',
  'device_selector.cpp',
  'field.cpp',
  'image.cpp',
  'image_store.cpp',
  'kernel_cache.cpp',
  'kernel_provider.cpp',
)
