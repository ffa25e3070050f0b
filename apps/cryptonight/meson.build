apps += executable('limbsmith-cryptonight',
  'input_queue.cpp', 'inputs.cpp', 'main.cpp', 'options.cpp', 'output.cpp',
  kwargs: installed_app,
)
