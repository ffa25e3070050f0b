runtime_sources += files(
  'coordinator.cpp',
  'launcher.cpp',
  'message_pump.cpp',
  'rank_layout.cpp',
  'worker.cpp',
)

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
