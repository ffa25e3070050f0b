# What other projects see: the public header, as a subproject or through pkg-config and CMake.

install_headers('limbsmith/batch.hpp', subdir: 'limbsmith')

limbsmith_dep = declare_dependency(include_directories: '.', link_with: library,
                                   dependencies: gmpxx)
meson.override_dependency('limbsmith', limbsmith_dep)

import('pkgconfig').generate(
  name: 'limbsmith',
  description: 'Modular arithmetic over arrays of big integers, on NVIDIA GPUs or the CPU',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-llimbsmith'],
  requires: 'gmpxx',
)

# Meson's own CMake module would make everyone install CMake.
prefix = get_option('prefix')
foreach name : ['LimbsmithConfig.cmake', 'LimbsmithConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'BINDIR': prefix / get_option('bindir'),
      'INCLUDEDIR': prefix / get_option('includedir'),
      'LIBDIR': prefix / get_option('libdir'),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('libdir') / 'cmake/Limbsmith',
  )
endforeach
