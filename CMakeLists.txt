if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "litecheck needs CMake 4.4 or later, and this is ${CMAKE_VERSION}")
endif()
cmake_minimum_required(VERSION 4.4)
project(litecheck VERSION 0.2.0 LANGUAGES C CXX)

foreach(language C CXX)
  set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
  if(NOT compiler MATCHES "^(GNU (1[6-9]|[2-9][0-9])|Clang (2[2-9]|[3-9][0-9]))\\.")
    message(FATAL_ERROR "litecheck needs GCC 16 or later (or, for fuzzers, Clang 22), and "
      "${CMAKE_${language}_COMPILER} is ${compiler}. Name another with CC and CXX, in a new build folder")
  endif()
endforeach()

option(LITECHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LITECHECK_INSTALL "Define the install rules and the Debian package" ${PROJECT_IS_TOP_LEVEL})
option(LITECHECK_SANITIZE "Build with ASan and UBSan, without recovery" OFF)
option(LITECHECK_FUZZERS "Build the fuzz targets" ${LITECHECK_TESTS})
option(LITECHECK_SELF_CONTAINED
  "For fuzzing services, which bring their own compiler and C++ library and run the fuzzers elsewhere" OFF)
set(LITECHECK_FUZZ_ENGINE "" CACHE STRING "Such as -fsanitize=fuzzer; empty for a plain driver")
set(LITECHECK_FUZZ_PRESET "" CACHE STRING "A preset with another compiler, which then builds the fuzzers")
set(LITECHECK_DATA_DIR "" CACHE PATH "Real models and recorded cases; their tests skip without it")
set(LITECHECK_BIN_DIR ${PROJECT_BINARY_DIR}/bin CACHE PATH "Where programs go")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__cpp_lib_mdspan version LITECHECK_HAS_CXX23_LIBRARY)
if(NOT LITECHECK_HAS_CXX23_LIBRARY)
  message(FATAL_ERROR "litecheck needs the C++ library of GCC 16, or libc++ 22. For Clang, configure "
    "a new build folder with --toolchain ${PROJECT_SOURCE_DIR}/fuzz/clang.cmake")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
# The libraries also go into liblitecheck.so, where a user's flatbuffers must not meet ours.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-fPIC -fno-semantic-interposition)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${LITECHECK_BIN_DIR})

# Fused multiply-adds would make a seed's cases differ between platforms.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off)
# These let loops over floats be vectorized, and change no value.
add_compile_options(-fopenmp-simd -fno-trapping-math -fno-math-errno
  $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
# A new warning of another compiler must not stop a user's build, or a service's.
if(PROJECT_IS_TOP_LEVEL AND NOT LITECHECK_SELF_CONTAINED)
  add_compile_options(-Werror)
endif()
# g++ wants the empty base of a generated options struct named, which a designated initializer cannot do.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-missing-field-initializers>)
if(LITECHECK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-sanitize=vptr -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
if(LITECHECK_SELF_CONTAINED)
  add_link_options(-Wl,--as-needed)
endif()

if(LITECHECK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
include(model/folders.cmake)

add_subdirectory(model)
add_subdirectory(kernels)
# Past the code under test, pointers are left to ASan, and frames stay on the stack. UBSan's second
# check and ASan's frames on the heap would double the time of the tests.
if(LITECHECK_SANITIZE)
  add_compile_options(-fno-sanitize=null,alignment,object-size,pointer-overflow
    $<IF:$<CXX_COMPILER_ID:GNU>,--param=asan-use-after-return=0,-fsanitize-address-use-after-return=never>)
endif()
# In that code the tests catch a use after scope, so the fuzzers need not pay for it.
if(LITECHECK_SANITIZE AND LITECHECK_FUZZ_ENGINE)
  add_compile_options(-fno-sanitize-address-use-after-scope)
endif()
add_subdirectory(oracle)
add_subdirectory(cases)
add_subdirectory(property)
add_subdirectory(harness)
add_subdirectory(fuzz)
