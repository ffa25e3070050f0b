# run.py configures the instrumented build that this target needs.
if compiler.get_id() == 'clang'
  executable('fuzz_readers', 'readers.cpp',
    dependencies: [runtime, dependency('sqlite3')],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
