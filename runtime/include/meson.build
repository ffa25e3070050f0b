# What other projects see: the public headers, as a subproject or through pkg-config and CMake.

install_headers('limbsmith/batch.hpp', 'limbsmith/context.hpp', 'limbsmith/dlog.hpp',
                'limbsmith/factor.hpp', subdir: 'limbsmith')

# Keeps nvcc from giving two live objects one place in local memory. It is one word, with a comma
# for the space, so that it needs no quoting.
nvcc_flags = '-Xcicc=--Xopt,-disable-reuse-local-memory'

limbsmith_dep = declare_dependency(include_directories: '.', link_with: library,
                                   dependencies: gmpxx, variables: {'nvcc_flags': nvcc_flags})
meson.override_dependency('limbsmith', limbsmith_dep)

# Meson's own CMake module would make everyone install CMake. Its pkg-config module writes a file
# that can be moved only under an option which a subproject cannot set.
prefix = get_option('prefix')
pkgconfig_folder = libdir / 'pkgconfig'
cmake_folder = libdir / 'cmake/Limbsmith'
package = {'VERSION': meson.project_version(), 'NVCC_FLAGS': nvcc_flags}
foreach name, ends : {
  'BINDIR': [prefix, bindir],
  'INCLUDEDIR': [prefix, prefix / get_option('includedir')],
  'LIBDIR': [prefix, libdir],
  'CMAKE_TO_PREFIX': [cmake_folder, prefix],
  'PKGCONFIG_TO_PREFIX': [pkgconfig_folder, prefix],
}
  package += {name: run_command(relative_path, ends, check: true).stdout()}
endforeach
foreach name, folder : {
  'limbsmith.pc': pkgconfig_folder,
  'LimbsmithConfig.cmake': cmake_folder,
  'LimbsmithConfigVersion.cmake': cmake_folder,
}
  configure_file(input: name + '.in', output: name, format: 'cmake@', configuration: package,
                 install_dir: folder)
endforeach
