part_sources += files('exact_json.cpp', 'options.cpp', 'rows.cpp')
