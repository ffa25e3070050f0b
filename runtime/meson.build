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
  compiler.find_library('ecm', has_headers: 'ecm.h'),
  dependency('primesieve'),
  dependency('sqlite3'),
]

runtime_paths = []
foreach folder : [
  'batch', 'bench', 'cluster', 'cryptonight', 'dlog', 'ecm', 'gpu', 'input', 'numbers',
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
  runtime_sources += configure_file(input: unit, output: folder + '_unit.cpp',
                                    configuration: {'INCLUDES': includes})
endforeach

if has_cuda
  private_dependencies += cuda_runtime
  runtime_sources += files('gpu/cuda_device.cpp')
else
  runtime_sources += files('gpu/no_device.cpp')
endif

# The compiler does not report what .incbin reads, so a changed image renews this copy.
runtime_sources += custom_target(
  input: [
    configure_file(
      input: 'gpu/image_table.cpp.in',
      output: 'image_table.configured',
      configuration: {
        'FATBINS': ' '.join(fatbin_entries),
        'IMAGES': ', '.join(image_entries),
        'MAX_WORDS': max_words,
      },
    ),
    images,
  ],
  output: 'image_table.cpp',
  command: [find_program('cp'), '@INPUT0@', '@OUTPUT@'],
)

library = shared_library('limbsmith', runtime_sources,
  include_directories: 'include',
  dependencies: public_dependencies + private_dependencies,
  cpp_pch: 'pch/libraries.hpp',
  cpp_args: '-fno-semantic-interposition',
  soversion: 0,
  install: true,
)
runtime = declare_dependency(
  include_directories: ['.', 'include'],
  dependencies: public_dependencies,
  link_with: library,
)
subdir('include')

# `limbsmith inspect` compiles kernels, which include these.
install_data(
  'cryptonight/launch_shape.hpp', 'cryptonight/phases.hpp', 'dlog/walks/walk.hpp',
  'ecm/instructions.hpp', 'ecm/ladder.hpp', 'support/formula.hpp',
  install_dir: package_folder / 'formulas',
  preserve_path: true,
)
