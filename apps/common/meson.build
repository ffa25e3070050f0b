part_sources += files(
  'command_line.cpp',
  'console.cpp',
  'input_file.cpp',
  'ranks.cpp',
  'run_flags.cpp',
  'signals.cpp',
)
