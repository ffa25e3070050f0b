runtime_paths += [
  'cluster/coordinator.cpp',
  'cluster/worker.cpp',
  'cluster/launcher.cpp',
  'cluster/packing.cpp',
  'cluster/message_pump.cpp',
  'cluster/rank_layout.cpp',
]

mpi = dependency('mpi', language: 'cpp', required: get_option('mpi'), include_type: 'system')

# The library opens this module only under a launcher, so no other run loads MPI.
mpi_modules = []
if mpi.found()
  mpi_modules += shared_module('limbsmith-mpi', 'mpi_transport.cpp',
    include_directories: '..',
    dependencies: mpi,
    cpp_args: ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'],
    override_options: ['optimization=1'],
    install: true,
  )
endif
