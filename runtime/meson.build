compiler = meson.get_compiler('cpp')
gmpxx = dependency('gmpxx')
public_dependencies = [
  compiler.find_library('ntl', has_headers: 'NTL/ZZ.h'),
  dependency('gmp', version: '>=6.2'),
  gmpxx,
  fmt,
  dependency('threads'),
]
private_dependencies = [
  compiler.find_library('dl'),
  compiler.find_library('ecm', has_headers: 'ecm.h'),
  dependency('primesieve'),
  dependency('sqlite3'),
]

runtime_paths = [
  'batch/batch.cpp',
  'batch/chunk.cpp',
  'batch/gpu_backend.cpp',
  'batch/job.cpp',
  'batch/run.cpp',
  'bench/benchmark.cpp',
  'bench/field_operations.cpp',
  'bench/powers.cpp',
  'bench/walks.cpp',
  'cluster/crew.cpp',
  'cluster/helper.cpp',
  'cluster/launcher.cpp',
  'cluster/packing.cpp',
  'cluster/post.cpp',
  'cluster/seats.cpp',
  'cryptonight/aes.cpp',
  'cryptonight/backend.cpp',
  'cryptonight/benchmark.cpp',
  'cryptonight/blake.cpp',
  'cryptonight/cpu_backend.cpp',
  'cryptonight/device_batch.cpp',
  'cryptonight/ends.cpp',
  'cryptonight/gpu_backend.cpp',
  'cryptonight/groestl.cpp',
  'cryptonight/hasher.cpp',
  'cryptonight/hex_reader.cpp',
  'cryptonight/jh.cpp',
  'cryptonight/keccak.cpp',
  'cryptonight/skein.cpp',
  'cryptonight/spot_check.cpp',
  'dlog/baby_giant.cpp',
  'dlog/decomposition.cpp',
  'dlog/hints.cpp',
  'dlog/instance.cpp',
  'dlog/pohlig_hellman.cpp',
  'dlog/random_groups.cpp',
  'dlog/ranks/collector.cpp',
  'dlog/ranks/division.cpp',
  'dlog/ranks/errand.cpp',
  'dlog/smooth_group.cpp',
  'dlog/solver.cpp',
  'dlog/state.cpp',
  'dlog/walks/backend.cpp',
  'dlog/walks/costs.cpp',
  'dlog/walks/cpu_backend.cpp',
  'dlog/walks/gpu_backend.cpp',
  'dlog/walks/plan.cpp',
  'dlog/walks/point_table.cpp',
  'dlog/walks/question.cpp',
  'dlog/walks/scheduler.cpp',
  'dlog/walks/search.cpp',
  'dlog/walks/slots.cpp',
  'dlog/walks/tables.cpp',
  'dlog/walks/walker.cpp',
  'dlog/workshop.cpp',
  'ecm/backends/backend.cpp',
  'ecm/backends/cpu_backend.cpp',
  'ecm/backends/gpu_backend.cpp',
  'ecm/backends/spot_check.cpp',
  'ecm/backlog.cpp',
  'ecm/curve_set.cpp',
  'ecm/curves.cpp',
  'ecm/factorer.cpp',
  'ecm/files/save_file.cpp',
  'ecm/files/save_line.cpp',
  'ecm/files/state.cpp',
  'ecm/files/state_checks.cpp',
  'ecm/finds.cpp',
  'ecm/harvest.cpp',
  'ecm/ledger.cpp',
  'ecm/library_stage2.cpp',
  'ecm/planning/effort.cpp',
  'ecm/planning/odds.cpp',
  'ecm/planning/planner.cpp',
  'ecm/ranks/checks.cpp',
  'ecm/ranks/dealer.cpp',
  'ecm/ranks/errand.cpp',
  'ecm/runner.cpp',
  'ecm/stages/affine.cpp',
  'ecm/stages/assembler.cpp',
  'ecm/stages/batch_run.cpp',
  'ecm/stages/scalar.cpp',
  'ecm/stages/stage2_layout.cpp',
  'ecm/stages/stage2_program.cpp',
  'gpu/field.cpp',
  'gpu/image.cpp',
  'gpu/processors.cpp',
  'input/bound.cpp',
  'input/expression.cpp',
  'input/functions.cpp',
  'input/line_reader.cpp',
  'input/lists.cpp',
  'input/number_reader.cpp',
  'input/typed_text.cpp',
  'numbers/cpu_field.cpp',
  'numbers/factors.cpp',
  'numbers/integer.cpp',
  'support/child_processes.cpp',
  'support/database.cpp',
  'support/output_file.cpp',
  'support/parallel.cpp',
  'support/quantities.cpp',
]
units = {}
foreach path : runtime_paths
  folder = path.split('/')[0]
  units += {folder: units.get(folder, '') + include_line.format(meson.current_source_dir() / path)}
endforeach
runtime_sources = []
foreach folder, includes : units
  runtime_sources += configure_file(input: unit, output: folder + '_unit.cpp',
                                    configuration: {'INCLUDES': includes})
endforeach

if has_cuda
  # nvcc knows where its headers and libraries are, even behind a link or a wrapper script.
  plan = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
  cuda_include = plan.split('INCLUDES="-I')[1].split('"')[0]
  private_dependencies += [
    declare_dependency(compile_args: ['-isystem', cuda_include]),
    compiler.find_library('cudart_static',
                          dirs: [cuda_include / '../lib', cuda_include / '../lib64']),
    compiler.find_library('rt'),
  ]
  runtime_sources += files('gpu/cuda_device.cpp')
else
  runtime_sources += files('gpu/no_device.cpp')
endif

# The compiler does not report what .incbin reads, so a changed image renews this copy.
runtime_sources += custom_target(
  input: [
    configure_file(
      input: 'gpu/image_table.cpp.in',
      output: 'image_table.configured',
      configuration: {
        'FATBINS': ' '.join(fatbin_entries),
        'IMAGES': ', '.join(image_entries),
        'MAX_WORDS': max_words,
      },
    ),
    images,
  ],
  output: 'image_table.cpp',
  command: [find_program('cp'), '@INPUT0@', '@OUTPUT@'],
)

library = shared_library('limbsmith', runtime_sources,
  include_directories: 'include',
  dependencies: public_dependencies + private_dependencies,
  cpp_pch: 'pch/libraries.hpp',
  cpp_args: '-fno-semantic-interposition',
  soversion: 0,
  install: true,
)
runtime = declare_dependency(
  include_directories: ['.', 'include'],
  dependencies: public_dependencies,
  link_with: library,
)
subdir('include')

subdir('cluster')

# `limbsmith inspect` compiles kernels, which include these.
install_data(
  'cryptonight/launch_shape.hpp', 'cryptonight/phases.hpp', 'dlog/walks/walk.hpp',
  'ecm/instructions.hpp', 'ecm/ladder.hpp', 'support/formula.hpp',
  install_dir: package_folder / 'formulas',
  preserve_path: true,
)
