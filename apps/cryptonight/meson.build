part_paths += [
  'cryptonight/input_queue.cpp',
  'cryptonight/inputs.cpp',
  'cryptonight/options.cpp',
  'cryptonight/output.cpp',
]
