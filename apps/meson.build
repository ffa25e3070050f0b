json = dependency('nlohmann_json', include_type: 'system')
# The work is done in the runtime, and sanitized code is slow to optimise.
quick_to_compile = [get_option('b_sanitize') == 'none' ? 'optimization=1' : 'optimization=0']

part_sources = []
foreach folder : ['bench', 'common', 'cryptonight', 'dlog', 'ecm']
  subdir(folder)
endforeach

# Everything but the mains is in one library, so that one precompiled header serves it all.
app_parts = static_library('app_parts', part_sources,
  dependencies: [runtime, json, dependency('CLI11', include_type: 'system')],
  cpp_args: '-DLIMBSMITH_VERSION="@0@"'.format(meson.project_version()),
  cpp_pch: 'pch/app_libraries.hpp',
  override_options: quick_to_compile + unity,
)
app = {
  'dependencies': runtime,
  'link_with': app_parts,
  'override_options': quick_to_compile,
  'install': true,
  'install_rpath': '$ORIGIN' / run_command(relative_path, bindir, libdir, check: true).stdout(),
}

apps = []
foreach job : ['cryptonight', 'dlog', 'ecm']
  apps += executable('limbsmith-' + job, job / 'main.cpp', kwargs: app)
endforeach

apps += executable('limbsmith-cache', 'cache/main.cpp',
  kwargs: app + {'install_dir': helper_folder, 'install_rpath': helper_rpath},
)

executable('limbsmith-scaling', 'scaling/main.cpp',
  kwargs: app + {'install': false, 'build_by_default': false},
)

bench_app = static_library('bench_app', 'bench/bench_app.cpp', dependencies: [runtime, json],
                           override_options: quick_to_compile)
bench = app + {'link_with': [bench_app, app_parts, bench_library]}
apps += executable('limbsmith-bench', 'bench/main.cpp', cpp_args: '-DLIMBSMITH_WORDS=0',
                   kwargs: bench)
benchmarks = []
foreach words : widths
  benchmarks += executable('limbsmith-bench-' + words, 'bench/main.cpp',
                           cpp_args: '-DLIMBSMITH_WORDS=' + words, kwargs: bench)
endforeach

run_target('sweep',
  command: [
    python, files('bench/sweep.py'), '--docs', meson.project_source_root() / 'docs', benchmarks,
  ],
)
