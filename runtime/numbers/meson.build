runtime_sources += files('cpu_field.cpp', 'factors.cpp', 'integer.cpp', 'primality.cpp')
