# Finds nvcc and `cuda_runtime`, and builds machine code for each kernel and width.
# Defines `widths`, and `image_tables`: the source that embeds that code, for the runtime and for
# the benchmarks.

fs = import('fs')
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

nvrtc = 'libnvrtc.so'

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
  nvrtc += '.' + cuda_version.split('.')[0]
  foreach folder : library_folders
    nvrtc = fs.is_file(folder / nvrtc) ? folder / nvrtc : nvrtc
  endforeach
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

architectures = ''
inspect_options = []
if has_cuda
  answer = run_command(limbsmith, '_architectures', '--nvcc', nvcc.full_path(),
                       '--log', meson.global_build_root() / 'meson-logs/meson-log.txt',
                       check: false)
  if answer.returncode() != 0
    error('-Dcuda_arch:', answer.stderr().strip().replace('limbsmith: ', ''))
  endif
  architectures = answer.stdout().strip()
  inspect_options = ['--nvcc', nvcc.full_path(), '--arch', architectures]
endif

build_options = [
  '--words=' + ','.join(get_option('words')),
  '--strategy=' + get_option('strategy'),
  '--architectures=' + architectures,
]
plan = run_command(limbsmith, '_plan', build_options, check: false)
if plan.returncode() != 0
  error('cannot plan the kernels for -Dwords and -Dstrategy:',
        plan.stderr().strip().replace('limbsmith: ', ''))
endif

outputs = ['--output=@OUTPUT@', '--depfile=@DEPFILE@']
widths = []
caches = ['__pycache__']
headers = {'-': []}
fatbins = {'runtime': [], 'benchmarks': []}
foreach line : plan.stdout().strip().split('\n')
  kind = line.split(':')[0]
  items = line.split(':')[1].split()
  if kind == 'widths'
    widths = items
  elif kind == 'sources'  # Meson configures again when a file that it has read changes
    foreach path : items
      fs.read('../generator/limbsmith' / path)
      caches += fs.parent(path) / '__pycache__'
    endforeach
  elif kind == 'catalogue'
    foreach path : items
      fs.read(path)
    endforeach
  else
    id = items[0]
    stem = items[1]
    user = items[2]
    flags = items[3] == 'True' ? ['-Xptxas=-warn-spills,-warn-lmem-usage,-Werror'] : []
    foreach code : items[4].split(',')
      flags += f'-gencode=arch=compute_@code@,code=sm_@code@'
    endforeach
    if stem not in headers
      headers += {stem: custom_target(
        output: f'arithmetic_@stem@.cuh',
        depfile: f'arithmetic_@stem@.d',
        command: [limbsmith, '_render', outputs, '--header', id],
      )}
    endif
    source = custom_target(
      output: id + '.cu',
      depfile: id + '.cu.d',
      command: [limbsmith, '_render', outputs, id],
    )
    fatbin = custom_target(
      input: [source, headers[stem]],
      output: id + '.fatbin',
      depfile: id + '.fatbin.d',
      command: [
        nvcc, '-std=c++20', '-fatbin', flags, '-I' + meson.current_source_dir(),
        '-MD', '-MF', '@DEPFILE@', '@INPUT0@', '-o', '@OUTPUT@',
      ],
    )
    fatbins += {user: fatbins[user] + fatbin}
  endif
endforeach

image_tables = {}
foreach user, inputs : fatbins
  image_tables += {user: custom_target(
    input: inputs,
    output: user + '_images.cpp',
    depfile: user + '_images.d',
    command: [limbsmith, '_table', outputs, build_options, user],
  )}
endforeach

templates = include_directories('.')
install_subdir('../generator/limbsmith', install_dir: package_parent, exclude_directories: caches)
install_subdir('.', install_dir: package_parent / 'limbsmith/templates',
               exclude_files: ['meson.build'], strip_directory: true)

run_target('inspect',
  command: [limbsmith, 'inspect', '--verbose', '--words', ','.join(widths), inspect_options],
)
