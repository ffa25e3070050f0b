part_paths += [
  'common/command_line.cpp',
  'common/console.cpp',
  'common/deadline.cpp',
  'common/input_file.cpp',
  'common/ranks.cpp',
  'common/signals.cpp',
  'common/state_options.cpp',
]
