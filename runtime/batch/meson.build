runtime_sources += files('chunk.cpp', 'gpu_backend.cpp', 'job.cpp', 'run.cpp', 'trials.cpp')
