runtime_sources += files('batch.cpp', 'context.cpp', 'dlog.cpp', 'factor.cpp', 'saving.cpp')
