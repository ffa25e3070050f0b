runtime_paths += [
  'batch/chunk.cpp',
  'batch/gpu_backend.cpp',
  'batch/job.cpp',
  'batch/run.cpp',
  'batch/trials.cpp',
]
