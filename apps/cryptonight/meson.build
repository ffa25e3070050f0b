part_sources += files(
  'benchmark.cpp',
  'input_queue.cpp',
  'inputs.cpp',
  'options.cpp',
  'output.cpp',
)
