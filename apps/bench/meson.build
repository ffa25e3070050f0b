part_paths += [
  'bench/bench_app.cpp',
]
