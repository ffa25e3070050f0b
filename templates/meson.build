# Finds nvcc and `cuda_runtime`, and builds `images`: machine code for each kernel and width.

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

images = []
fatbin_entries = []
image_entries = []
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
    nvcc, '-std=c++20', '-fatbin', '-I' + meson.project_source_root() / 'runtime',
    '--options-file', targets, '-MD', '-MF', '@DEPFILE@', '@INPUT0@', '-o', '@OUTPUT@',
  ]
  no_spills = ['-Xptxas=-warn-spills,-warn-lmem-usage,-Werror']

  # Each kernel's template, under the workload that the generator plans its fields for.
  field_kernels = {
    'mul': {'routines': 'field/routines.cu'},
    'conversions': {'conversions': 'field/conversions.cu'},
    'ecm': {'ecm': 'field/ecm.cu'},
    'ecm_many': {'ecm_many': 'ecm/many.cu'},
    'rho': {'rho': 'field/rho.cu'},
    'batch': {'batch': 'batch/shared.cu'},
    'batch_many': {'batch_many': 'batch/many.cu'},
    'fixed': {'fixed': 'fixed/products.cu'},
  }

  kernels = [{'name': 'cryptonight', 'template': 'cryptonight/kernels.cu', 'options': no_spills}]
  headers = {}
  foreach image : planned_images
    stem = image['stem']
    field = ['--words', image['words'], '--strategy', image['name']]
    if 'modulus' in image
      field += ['--modulus', image['modulus'], '--name', image['type']]
    endif
    if stem not in headers
      headers += {stem: custom_target(
        output: f'arithmetic_@stem@.cuh',
        depfile: f'arithmetic_@stem@.d',
        command: [render, field, 'arithmetic/header.cuh'],
      )}
    endif
    foreach name, template : field_kernels[image['workload']]
      kernels += {
        'name': name,
        'known_as': image.get('type', name),
        'suffix': '_' + stem,
        'template': template,
        'field': [field, '--newest', image['newest']],
        'header': headers[stem],
        'options': name == 'routines' and image['may_spill'] == 'False' ? no_spills : [],
        'initializers': image['initializers'],
      }
    endforeach
  endforeach

  foreach kernel : kernels
    stem = kernel['name'] + kernel.get('suffix', '')
    source = custom_target(
      output: stem + '.cu',
      depfile: stem + '.cu.d',
      command: [render, kernel.get('field', []), kernel['template']],
    )
    images += custom_target(
      input: [source, kernel.get('header', [])],
      output: stem + '.fatbin',
      depfile: stem + '.fatbin.d',
      command: [compile, kernel['options']],
    )
    symbol = 'limbsmith_' + stem
    fatbin_entries += 'FATBIN(@0@, "@1@")'.format(symbol, images[-1].full_path())
    known_as = kernel.get('known_as', kernel['name'])
    foreach initializer : kernel.get('initializers', '{},{}').split(';')
      image_entries += '{"@0@", @1@, @2@}'.format(known_as, initializer, symbol)
    endforeach
  endforeach
endif

run_target('inspect', command: [limbsmith, 'inspect', '--words', ','.join(widths), inspect_options])
