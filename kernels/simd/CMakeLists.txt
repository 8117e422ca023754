# The NEON build of the vector kernels, checked under qemu-user.
set(device_c ${PROJECT_SOURCE_DIR}/harness/device/litecheck_device.c)
add_executable(simd_device EXCLUDE_FROM_ALL stdio_device.cc ${device_c})
target_link_libraries(simd_device PRIVATE litecheck_kernels)
set_target_properties(simd_device PROPERTIES C_STANDARD 99)

find_program(LITECHECK_AARCH64_CXX aarch64-linux-gnu-g++)
find_program(LITECHECK_QEMU_AARCH64 qemu-aarch64)
if(NOT LITECHECK_AARCH64_CXX OR NOT LITECHECK_QEMU_AARCH64)
  add_test(NAME Aarch64.NeedsCrossCompilerAndQemu COMMAND false)
  set_tests_properties(Aarch64.NeedsCrossCompilerAndQemu PROPERTIES DISABLED TRUE)
  return()
endif()

# With one instruction set there is no dispatch, so Highway's headers are all that it needs.
set(device ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/simd_device_aarch64)
file(GLOB headers CONFIGURE_DEPENDS *.h ../*.h ../include/litecheck/*.h)
set(flags -O2 -Wall -Wextra -Wconversion -Werror -I${PROJECT_SOURCE_DIR}/kernels/include)
add_custom_command(OUTPUT ${device}
  COMMAND ${LITECHECK_AARCH64_CXX} ${flags} -x c -c ${device_c} -o device.o
  COMMAND ${LITECHECK_AARCH64_CXX} ${flags} -std=c++23 -static -DHWY_COMPILE_ONLY_STATIC
          -I${PROJECT_SOURCE_DIR} -idirafter $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>
          ${CMAKE_CURRENT_SOURCE_DIR}/routine.cc ${CMAKE_CURRENT_SOURCE_DIR}/stdio_device.cc device.o
          -o ${device}
  DEPENDS routine.cc stdio_device.cc ${device_c} ${headers})
add_custom_target(simd_device_aarch64_build ALL DEPENDS ${device})

foreach(rounding double single)
  add_test(NAME Aarch64.NeonKernelsPassWith_${rounding}_Rounding
    COMMAND litecheck check --target "exec:'${LITECHECK_QEMU_AARCH64}' '${device}' ${rounding}"
            --cases 500 --jobs 1 --fail-on-refusal)
endforeach()
