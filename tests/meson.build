wanted = get_option('tests').disable_auto_if(meson.is_subproject())
gtest = dependency('gtest', required: wanted, include_type: 'system')
if not gtest.found()
  subdir_done()
endif

test_sources = files('runtime/harness.cpp')
foreach folder : [
  'runtime/api', 'runtime/batch', 'runtime/cluster', 'runtime/cryptonight', 'runtime/dlog', 'runtime/ecm',
  'runtime/gpu', 'runtime/input', 'runtime/numbers', 'runtime/support',
]
  subdir(folder)
endforeach

runtime_tests = executable('runtime_tests', test_sources,
  dependencies: [runtime, gtest, json],
  link_with: bench_library,
  include_directories: ['runtime', '../apps'],
  cpp_args: [
    '-DLIMBSMITH_VECTORS="@0@"'.format(meson.current_source_dir() / 'vectors'),
    '-DLIMBSMITH_HAS_CARD="@0@"'.format(meson.current_source_dir() / 'has-card'),
    '-DLIMBSMITH_WIDTHS=' + ','.join(widths),
    '-DLIMBSMITH_ARCHITECTURES=' + (has_cuda ? architectures : '0'),
    '-DLIMBSMITH_CUDA_DISABLED=' + get_option('cuda').disabled().to_string(),
  ],
  cpp_pch: 'pch/test_libraries.hpp',
  override_options: ['optimization=0'] + unity,
  build_by_default: false,
)
test('runtime', runtime_tests, suite: 'host', timeout: 600)
test('runtime-on-gpu', runtime_tests, args: '--gpu', suite: 'gpu', timeout: 600, is_parallel: false)

subdir('fuzz')

sanitizer = find_program('compute-sanitizer', '/usr/local/cuda/bin/compute-sanitizer',
                         required: false)
ecm_tests = {'memcheck': 'GpuEcm*', 'racecheck': 'GpuEcmInBrief*'}
foreach tool, ecm : sanitizer.found() ? ecm_tests : {}
  add_test_setup(tool,
    exe_wrapper: [sanitizer, '--tool', tool, '--error-exitcode=1'],
    env: {'GTEST_FILTER': f'GpuRoutines*:@ecm@:GpuWalk*'},
    timeout_multiplier: 10,
  )
endforeach

emulator = static_library('emulator',
  'templates/emulator/assembly.cpp', 'templates/emulator/threads.cpp',
  build_by_default: false,
)

pytest = {
  'depends': apps + benchmarks + mpi_modules + [emulator, runtime_tests],
  'env': {
    'LIMBSMITH_BUILD': meson.project_build_root(),
    'LIMBSMITH_WIDTHS': ','.join(widths),
    'LIMBSMITH_NVCC': has_cuda ? nvcc.full_path() : '',
  },
  'workdir': meson.project_source_root(),
  'timeout': 600,
}
arithmetic = 'tests/generator/test_arithmetic.py'  # long enough to deserve a core of its own
foreach name, paths : {
  'arithmetic': [arithmetic],
  'generator': ['tests/generator', '--ignore', arithmetic],
  'library': ['tests/templates'],
  'build': ['tests/build'],
  'apps': ['tests/apps'],
}
  test(name, python, args: ['-m', 'pytest', '-q', '-m', 'not gpu', paths],
       suite: 'host', priority: 1, kwargs: pytest)
endforeach
test('apps-on-gpu', python,
     args: ['-m', 'pytest', '-q', '-ra', '-m', 'gpu', '--skip-without-gpu', 'tests'],
     suite: 'gpu', is_parallel: false, kwargs: pytest)
