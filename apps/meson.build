json = dependency('nlohmann_json', include_type: 'system')

app_support = declare_dependency(
  include_directories: '.',
  dependencies: [runtime, json],
  link_with: static_library('app_support',
    'bench/bench_app.cpp',
    'common/command_line.cpp',
    'common/console.cpp',
    'common/input_file.cpp',
    'common/signals.cpp',
    dependencies: [runtime, json, dependency('CLI11', include_type: 'system')],
    cpp_args: '-DLIMBSMITH_VERSION="@0@"'.format(meson.project_version()),
  ),
)
installed_app = {
  'dependencies': app_support,
  'install': true,
  'install_rpath': get_option('prefix') / get_option('libdir'),
}

apps = [
  executable('limbsmith-dlog', 'dlog/main.cpp', 'dlog/options.cpp', 'dlog/rows.cpp',
    kwargs: installed_app,
  ),
  executable('limbsmith-ecm',
    'ecm/main.cpp', 'ecm/options.cpp', 'ecm/summary.cpp', 'ecm/transcript.cpp',
    kwargs: installed_app,
  ),
]
subdir('cryptonight')

benchmarks = []
foreach words : widths
  benchmarks += executable('limbsmith-bench-' + words, 'bench/main.cpp',
    cpp_args: '-DLIMBSMITH_WORDS=' + words,
    kwargs: installed_app,
  )
endforeach

run_target('sweep',
  command: [
    python, files('bench/sweep.py'), '--docs', meson.project_source_root() / 'docs', benchmarks,
  ],
)
