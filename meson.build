project('limbsmith', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=3'],
)

compiler = meson.get_compiler('cpp')
fmt = dependency('fmt')
if fmt.version().version_compare('<10')
  # GCC 13 reports an overrun, which cannot happen, in that version's formatting of floats.
  add_project_arguments('-Wno-array-bounds', '-Wno-stringop-overflow', language: 'cpp')
endif

# Each folder's C++ sources are compiled as one unit.
unit = files('runtime/unit.cpp.in')
include_line = '#include "@0@"\n'
add_project_arguments(compiler.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')

bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')

subdir('generator')
subdir('templates')
subdir('runtime')
subdir('apps')
subdir('tests')

summary({
  'widths, in words': ', '.join(widths),
  'strategy': get_option('strategy'),
  'GPU back end': has_cuda or get_option('cuda').disabled() ? has_cuda : f'none, since @fault@',
  'MPI': mpi.found(),
})
