# Finds nvcc and `cuda_runtime`, and builds machine code for each kernel and width.
# `image_tables` has the source that embeds it, for the runtime and for the benchmarks.

install_subdir('.', install_dir: package_folder / 'templates', exclude_files: ['meson.build'],
               strip_directory: true)

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
fault = nvcc.found() ? '' : 'nvcc was not found'
remedy = 'Install the CUDA Toolkit, 12.8 or later, from ' + \
  'https://developer.nvidia.com/cuda-downloads, and put its nvcc on PATH.'

if fault == ''
  banner = run_command(nvcc, '--version', check: false).stdout()
  cuda_version = 'release ' in banner ? banner.split('release ')[1].split(',')[0] : ''
  if cuda_version == ''
    fault = 'nvcc does not run'
  elif cuda_version.version_compare('<12.8')
    fault = f'nvcc @cuda_version@ is too old'
  endif
endif

# Every kernel includes CUDA's headers, which clash with a glibc or a compiler that is newer.
if fault == ''
  trial = run_command(nvcc, '-std=c++20', '-ptx', '-x', 'cu', '/dev/null',
                      '-o', meson.current_build_dir() / 'trial.ptx', check: false)
  if trial.returncode() != 0
    fault = f'nvcc @cuda_version@ cannot compile with this system\'s glibc and C++ compiler'
    remedy = 'It says:\n\n' + (trial.stdout() + trial.stderr()).strip() + '\n\n' + \
      'Install a newer CUDA Toolkit from https://developer.nvidia.com/cuda-downloads, and put ' + \
      'its nvcc on PATH. If it only refuses the compiler\'s version, an older one will do: ' + \
      'install it and, for example, `export NVCC_CCBIN=g++-13`.'
  endif
endif

# nvcc knows where its headers and libraries are, even behind a link or a wrapper script. It names
# none if they are in the system's own folders.
if fault == ''
  plan = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
  include_flags = []
  library_folders = []
  if 'INCLUDES="-I' in plan
    cuda_include = plan.split('INCLUDES="-I')[1].split('"')[0]
    include_flags = ['-isystem', cuda_include]
    library_folders = [cuda_include / '../lib', cuda_include / '../lib64']
  endif
  cudart = compiler.find_library('cudart_static', dirs: library_folders, required: false)
  cuda_runtime = declare_dependency(compile_args: include_flags,
                                    dependencies: [cudart, compiler.find_library('rt')])
  fault = cudart.found() ? '' : f'nvcc @cuda_version@ lacks the library cudart_static'
endif

has_cuda = fault == ''
remedy += ' Then run `meson setup --reconfigure` on this build folder.'
if not has_cuda and get_option('cuda').enabled()
  error(fault + '.', remedy, 'For the CPU alone, give -Dcuda=disabled.')
elif not has_cuda and get_option('cuda').auto()
  warning(fault + ', so this build is for the CPU only.', remedy)
endif

templates = include_directories('.')
built_images = []
inspect_options = []
if has_cuda
  toolkit = ['--nvcc', nvcc.full_path(), '--build-folder', meson.global_build_root()]
  inspect_options = toolkit
  targets = custom_target(
    output: 'targets.options',
    depfile: 'targets.d',
    command: [limbsmith, '_targets', toolkit, '--output=@OUTPUT@', '--depfile=@DEPFILE@'],
  )

  render = [limbsmith, '_render', '--output=@OUTPUT@', '--depfile=@DEPFILE@']
  compile = [
    nvcc, '-std=c++20', '-fatbin', '-I' + meson.current_source_dir(),
    '--options-file', targets, '-MD', '-MF', '@DEPFILE@', '@INPUT0@', '-o', '@OUTPUT@',
  ]
  no_spills = ['-Xptxas=-warn-spills,-warn-lmem-usage,-Werror']

  headers = {}
  foreach image : planned_images
    stem = image['kernel']
    field = []
    header = []
    if 'stem' in image
      stem += '_' + image['stem']
      field = ['--words', image['words'], '--strategy', image['strategy']]
      if 'modulus' in image
        field += ['--modulus', image['modulus'], '--name', image['known_as']]
      endif
      if image['stem'] not in headers
        headers += {image['stem']: custom_target(
          output: 'arithmetic_@0@.cuh'.format(image['stem']),
          depfile: 'arithmetic_@0@.d'.format(image['stem']),
          command: [render, field, 'arithmetic/header.cuh'],
        )}
      endif
      header = headers[image['stem']]
      field += ['--newest', image['newest']]
    endif
    source = custom_target(
      output: stem + '.cu',
      depfile: stem + '.cu.d',
      command: [render, field, image['template']],
    )
    built_images += image + {
      'symbol': 'limbsmith_' + stem,
      'fatbin': custom_target(
        input: [source, header],
        output: stem + '.fatbin',
        depfile: stem + '.fatbin.d',
        command: [compile, image['forbids_spills'] == 'True' ? no_spills : []],
      ),
    }
  endforeach
endif

image_tables = {}
foreach user : ['runtime', 'benchmarks']
  fatbins = []
  fatbin_entries = []
  image_entries = []
  foreach image : built_images
    if image['used_by'] == user
      fatbins += image['fatbin']
      fatbin_entries += 'FATBIN(@0@, "@1@")'.format(image['symbol'], image['fatbin'].full_path())
      foreach initializer : image['initializers'].split(';')
        image_entries += '{"@0@", @1@, @2@}'.format(image['known_as'], initializer, image['symbol'])
      endforeach
    endif
  endforeach
  configured = configure_file(
    input: meson.project_source_root() / 'runtime/gpu/image_table.cpp.in',
    output: user + '_images.configured',
    configuration: {
      'FUNCTION': user == 'runtime' ? 'embedded_images' : 'benchmark_images',
      'FATBINS': ' '.join(fatbin_entries),
      'IMAGES': ', '.join(image_entries),
    },
  )
  # The compiler does not report what .incbin reads, so a changed image renews this copy.
  image_tables += {user: custom_target(
    input: [configured, fatbins],
    output: user + '_images.cpp',
    command: [find_program('cp'), '@INPUT0@', '@OUTPUT@'],
  )}
endforeach

run_target('inspect',
  command: [limbsmith, 'inspect', '--verbose', '--words', ','.join(widths), inspect_options],
)
