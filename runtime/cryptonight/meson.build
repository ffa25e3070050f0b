runtime_sources += files(
  'aes.cpp',
  'backend.cpp',
  'benchmark.cpp',
  'blake.cpp',
  'cpu_backend.cpp',
  'device_batch.cpp',
  'ends.cpp',
  'gpu_backend.cpp',
  'groestl.cpp',
  'hasher.cpp',
  'hex_reader.cpp',
  'jh.cpp',
  'keccak.cpp',
  'skein.cpp',
  'spot_check.cpp',
)

# `limbsmith inspect` compiles the kernels, which include these.
install_data('launch_shape.hpp', 'phases.hpp',
  install_dir: package_folder / 'formulas' / 'cryptonight',
)
