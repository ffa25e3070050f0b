part_paths += [
  'common/command_line.cpp',
  'common/console.cpp',
  'common/input_file.cpp',
  'common/ranks.cpp',
  'common/signals.cpp',
  'common/run_flags.cpp',
]
