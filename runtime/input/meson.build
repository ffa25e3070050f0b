runtime_paths += [
  'input/bound.cpp',
  'input/expression.cpp',
  'input/functions.cpp',
  'input/line_reader.cpp',
  'input/lists.cpp',
  'input/literal.cpp',
  'input/number_reader.cpp',
  'input/statement_reader.cpp',
  'input/typed_text.cpp',
]
