# The NEON build of the vector kernels, checked under qemu-user.
set(device_sources ${CMAKE_CURRENT_SOURCE_DIR}/stdio_device.cc
                   ${PROJECT_SOURCE_DIR}/harness/device/litecheck_device.c)
add_executable(simd_device EXCLUDE_FROM_ALL ${device_sources})
target_link_libraries(simd_device PRIVATE litecheck_kernels)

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
add_custom_command(OUTPUT ${device}
  COMMAND ${LITECHECK_AARCH64_CXX} -std=c++23 -O2 -static -Wall -Wextra -Wconversion -Werror
          -DHWY_COMPILE_ONLY_STATIC -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/kernels/include
          -idirafter $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>
          ${CMAKE_CURRENT_SOURCE_DIR}/routine.cc ${device_sources} -o ${device}
  DEPENDS routine.cc ${device_sources} ${headers})
add_custom_target(simd_device_aarch64_build ALL DEPENDS ${device})

foreach(rounding double single)
  add_test(NAME Aarch64.NeonKernelsPassWith_${rounding}_Rounding
    COMMAND litecheck check --target "exec:'${LITECHECK_QEMU_AARCH64}' '${device}' ${rounding}"
            --cases 100 --jobs 1 --fail-on-refusal)
endforeach()
