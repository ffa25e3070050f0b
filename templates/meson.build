# Finds nvcc, and builds `images`: machine code for each kernel template and width.

install_subdir('.', install_dir: package_folder / 'templates', exclude_files: ['meson.build'],
               strip_directory: true)

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
has_cuda = nvcc.found()
toolkit_advice = 'Install the CUDA Toolkit, 12.8 or later, from ' + \
  'https://developer.nvidia.com/cuda-downloads, put its nvcc on PATH, and run ' + \
  '`meson setup --reconfigure` on this build folder.'
if has_cuda
  banner = run_command(nvcc, '--version', check: true).stdout()
  cuda_version = banner.split('release ')[1].split(',')[0]
  has_cuda = cuda_version.version_compare('>=12.8')
  if not has_cuda and get_option('cuda').enabled()
    error('nvcc', cuda_version, 'is too old.', toolkit_advice)
  elif not has_cuda
    warning('nvcc', cuda_version, 'is too old, so this build is for the CPU only.', toolkit_advice)
  endif
elif not get_option('cuda').disabled()
  warning('nvcc was not found, so this build is for the CPU only.', toolkit_advice)
endif

images = []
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

  # A kernel has a name and a template, and may have nvcc options, a width and a header.
  kernels = [{'name': 'cryptonight', 'template': 'cryptonight/kernels.cu', 'options': no_spills}]
  foreach words : widths
    header = custom_target(
      output: f'arithmetic_@words@.cuh',
      depfile: f'arithmetic_@words@.d',
      command: [render, '--words', words, 'arithmetic/header.cuh'],
    )
    field = {'words': words, 'header': header}
    kernels += [
      field + {'name': 'routines', 'template': 'field/routines.cu', 'options': no_spills},
      field + {'name': 'ecm', 'template': 'field/ecm.cu'},
      field + {'name': 'rho', 'template': 'field/rho.cu'},
    ]
  endforeach

  foreach kernel : kernels
    words = kernel.get('words', '')
    stem = words == '' ? kernel['name'] : kernel['name'] + '_' + words
    source = custom_target(
      output: stem + '.cu',
      depfile: stem + '.cu.d',
      command: [render, '--words=' + words, kernel['template']],
    )
    images += custom_target(
      input: [source, kernel.get('header', [])],
      output: stem + '.fatbin',
      depfile: stem + '.fatbin.d',
      command: [compile, kernel.get('options', [])],
    )
    shape = field_shapes.get(words, ['0', '', '1', ''])
    image_entries += 'IMAGE(limbsmith_@0@, "@1@", "@2@", @3@, "@4@", @5@, "@6@")'.format(
      stem, images[-1].full_path(), kernel['name'], shape[0], shape[1], shape[2], shape[3])
  endforeach
endif

run_target('inspect', command: [limbsmith, 'inspect', '--words', ','.join(widths), inspect_options])
