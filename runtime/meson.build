gmpxx = dependency('gmpxx')
compiler.has_header('cereal/cereal.hpp', required: true)
public_dependencies = [
  compiler.find_library('ntl', has_headers: 'NTL/ZZ.h'),
  dependency('gmp', version: '>=6.2'),
  gmpxx,
  fmt,
  dependency('threads'),
]
private_dependencies = [
  compiler.find_library('dl'),
  dependency('icu-uc'),
  dependency('primesieve'),
  dependency('sqlite3'),
]

runtime_sources = []
foreach folder : [
  'api', 'batch', 'cluster', 'cryptonight', 'dlog', 'ecm', 'gpu', 'input', 'numbers', 'support',
]
  subdir(folder)
endforeach

if has_cuda
  private_dependencies += cuda_runtime
  runtime_sources += files('gpu/cuda_device.cpp')
else
  runtime_sources += files('gpu/no_device.cpp')
endif

stage2_helper = executable('limbsmith-stage2', 'ecm/helper/main.cpp',
  dependencies: [compiler.find_library('ecm', has_headers: 'ecm.h'), gmpxx, dependency('gmp')],
  install: true,
  install_dir: helper_folder,
)

helper_rpath = '$ORIGIN' / run_command(relative_path, helper_folder, libdir, check: true).stdout()
library = shared_library('limbsmith', runtime_sources, image_tables['runtime'],
  include_directories: ['.', 'include', templates],
  dependencies: public_dependencies + private_dependencies,
  cpp_pch: 'pch/libraries.hpp',
  cpp_args: [
    '-fno-semantic-interposition',
    f'-DLIMBSMITH_NVRTC="@nvrtc@"',
    '-DLIMBSMITH_GENERATOR="@0@/limbsmith"'.format(
      run_command(relative_path, libdir, bindir, check: true).stdout()),
    '-DLIMBSMITH_HELPERS="@0@"'.format(
      run_command(relative_path, libdir, helper_folder, check: true).stdout()),
  ],
  link_depends: stage2_helper,  # so that whatever builds the library builds that too
  override_options: unity,
  soversion: 0,
  install: true,
)
runtime = declare_dependency(
  include_directories: ['.', 'include', templates],
  dependencies: public_dependencies,
  link_with: library,
)
subdir('include')
