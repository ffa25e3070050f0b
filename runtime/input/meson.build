runtime_sources += files(
  'bound.cpp',
  'expression.cpp',
  'functions.cpp',
  'line_reader.cpp',
  'lists.cpp',
  'literal.cpp',
  'number_reader.cpp',
  'statement_reader.cpp',
  'typed_text.cpp',
)
