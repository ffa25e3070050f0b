runtime_paths += [
  'numbers/cpu_field.cpp',
  'numbers/factors.cpp',
  'numbers/integer.cpp',
  'numbers/primality.cpp',
]
