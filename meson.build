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

# Sources are compiled many to a unit, so private names must differ within a namespace.
unity = ['unity=on', 'unity_size=16']
add_project_arguments(compiler.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')

bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
helper_folder = get_option('prefix') / get_option('libexecdir') / 'limbsmith'

subdir('generator')
subdir('templates')
subdir('runtime')
subdir('apps')
subdir('tests')

gpu_summary = get_option('cuda').disabled() ? false : f'none, since @fault@'
gpu_summary = has_cuda ? 'sm_' + architectures.replace(',', ', sm_') : gpu_summary
summary({
  'widths, in words': ', '.join(widths),
  'strategy': get_option('strategy'),
  'GPU back end': gpu_summary,
  'MPI': mpi.found(),
})
