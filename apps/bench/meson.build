# The measurements, with the kernels that only they and the tests run.
bench_library = shared_library('limbsmith-bench',
  'benchmark.cpp', 'field_operations.cpp', 'images.cpp', 'powers.cpp', 'walks.cpp',
  image_tables['benchmarks'],
  include_directories: '..',
  dependencies: runtime,
  override_options: unity,
  install: true,
  install_rpath: '$ORIGIN',
)
