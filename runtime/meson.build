gmpxx = dependency('gmpxx')
public_dependencies = [
  compiler.find_library('ntl', has_headers: 'NTL/ZZ.h'),
  dependency('gmp', version: '>=6.2'),
  gmpxx,
  fmt,
  dependency('threads'),
]
private_dependencies = [
  compiler.find_library('dl'),
  dependency('primesieve'),
  dependency('sqlite3'),
]

runtime_paths = []
foreach folder : [
  'api', 'batch', 'bench', 'cluster', 'cryptonight', 'dlog', 'ecm', 'gpu', 'input', 'numbers',
  'support',
]
  subdir(folder)
endforeach
units = {}
foreach path : runtime_paths
  folder = path.split('/')[0]
  units += {folder: units.get(folder, '') + include_line.format(meson.current_source_dir() / path)}
endforeach
runtime_sources = []
foreach folder, includes : units
  source = configure_file(input: unit, output: folder + '_unit.cpp',
                          configuration: {'INCLUDES': includes})
  if folder == 'bench'
    bench_unit = source
  else
    runtime_sources += source
  endif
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
  soversion: 0,
  install: true,
)
runtime = declare_dependency(
  include_directories: ['.', 'include', templates],
  dependencies: public_dependencies,
  link_with: library,
)
subdir('include')

# Benchmarks and tests have code and kernels of their own.
bench_library = shared_library('limbsmith-bench', bench_unit, image_tables['benchmarks'],
  dependencies: [runtime, dependency('primesieve')],
  install: true,
  install_rpath: '$ORIGIN',
)
