project('examples', 'cpp', default_options: ['cpp_std=c++20', 'optimization=2'])

# From pkg-config, or else from subprojects/limbsmith.
limbsmith = dependency('limbsmith')
executable('miller_rabin', 'miller_rabin.cpp', dependencies: limbsmith)
executable('factor_and_log', 'factor_and_log.cpp', dependencies: limbsmith)

if add_languages('cuda', required: false, native: false)
  header = custom_target(output: 'secp256k1.cuh', command: [
    find_program('limbsmith'), 'emit', '--modulus=2^256-2^32-977', '--name=Secp256k1',
    '--output=@OUTPUT@',
  ])
  executable('curve_points', 'curve_points.cu', header,
             cuda_args: limbsmith.get_variable('nvcc_flags'))
endif
