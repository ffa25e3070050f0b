cmake_minimum_required(VERSION 3.18)
project(examples CXX CUDA)
find_package(Limbsmith REQUIRED)

add_executable(miller_rabin miller_rabin.cpp)
target_link_libraries(miller_rabin Limbsmith::batch)

add_executable(factor_and_log factor_and_log.cpp)
target_link_libraries(factor_and_log Limbsmith::batch)

add_executable(curve_points curve_points.cu)
limbsmith_emit(curve_points secp256k1.cuh --modulus 2^256-2^32-977 --name Secp256k1)
