# Puts a plug-in on an emulated core. docs/boards.md describes it.
include_guard(GLOBAL)

# Sets compiler, packages, core_flags, link_flags and emulator.
macro(_litecheck_describe_core core device)
  if("${core}" MATCHES "^cortex-m(4|55)$")
    set(compiler arm-none-eabi-gcc)
    set(packages "gcc-arm-none-eabi libnewlib-arm-none-eabi")
    set(core_flags -mcpu=${core} -mfloat-abi=hard)
    set(link_flags -nostartfiles --specs=nosys.specs -T "${device}/qemu_board.ld")
    set(emulator "qemu-system-arm -M mps3-an547")
    if("${core}" STREQUAL "cortex-m4")
      set(emulator "qemu-system-arm -M mps2-an386")
    endif()
  elseif("${core}" STREQUAL "rv32imac")
    set(compiler riscv64-unknown-elf-gcc)
    set(packages "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf")
    set(core_flags -march=rv32imac -mabi=ilp32 --specs=picolibc.specs)
    set(link_flags --oslib=semihost -T "${device}/qemu_riscv.ld")
    set(emulator "qemu-system-riscv32 -M virt -bios none")
  else()
    message(FATAL_ERROR "litecheck: CORE must be cortex-m4, cortex-m55 or rv32imac")
  endif()
endmacro()

# Compiles the C, C++ and assembly files of `library` into `folder`, and adds them to `objects`.
function(_litecheck_cross_compile library folder command)
  _litecheck_sources_of(${library} sources)
  list(FILTER sources INCLUDE REGEX "\\.(c|cc|cpp|cxx|S)$")
  foreach(source IN LISTS sources)
    list(LENGTH objects number)
    cmake_path(GET source STEM stem)
    set(object ${folder}/${number}_${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${command} -MD -MF ${object}.d -c ${source} -o ${object}
        "$<LIST:TRANSFORM,$<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>,PREPEND,-I>"
        "$<LIST:TRANSFORM,$<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>,PREPEND,-D>")
    list(APPEND objects ${object})
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

# litecheck_add_board_tests(PLUGIN CORE core [MEMORY bytes] [OPTIONS compiler-options...]
#                           [CASES n] [KNOWN file] [ARGS litecheck-options...])
function(litecheck_add_board_tests plugin)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CORE;MEMORY;CASES;KNOWN" "OPTIONS;ARGS")
  _litecheck_require_plugin(${plugin} "${arg_UNPARSED_ARGUMENTS}")
  get_property(device GLOBAL PROPERTY LITECHECK_DEVICE_DIR)
  _litecheck_describe_core("${arg_CORE}" "${device}")
  find_program(LITECHECK_${compiler} ${compiler})
  if(NOT LITECHECK_${compiler})
    message(FATAL_ERROR "litecheck: ${compiler} is missing; install it with `apt-get install ${packages}`")
  endif()

  set(name ${plugin}.${arg_CORE})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.board)
  file(MAKE_DIRECTORY ${folder})
  set(command ${LITECHECK_${compiler}} ${core_flags} -O2 -ffunction-sections -fdata-sections)
  set(libraries "")
  set(objects "")
  _litecheck_collect_libraries(${plugin} libraries)
  foreach(library IN LISTS libraries)
    _litecheck_cross_compile(${library} ${folder} "${command};${arg_OPTIONS}")
  endforeach()
  if(arg_MEMORY)
    list(APPEND command -DLITECHECK_BOARD_MEMORY=${arg_MEMORY})
  endif()
  set(sources ${device}/qemu_board.c ${device}/litecheck_device.c)
  add_custom_command(OUTPUT ${folder}/board.elf DEPENDS ${objects} ${sources} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${command} ${link_flags} -Wl,--gc-sections ${sources} ${objects} -lm -o ${folder}/board.elf
      "$<LIST:TRANSFORM,$<TARGET_PROPERTY:litecheck::target,INTERFACE_INCLUDE_DIRECTORIES>,PREPEND,-I>")
  add_custom_target(${name} ALL DEPENDS ${folder}/board.elf)
  add_dependencies(${name} litecheck::litecheck)

  file(GENERATE OUTPUT ${folder}/run CONTENT "#!/bin/sh
exec ${emulator} -display none -serial none -monitor none -semihosting -kernel \"$(dirname \"$0\")/board.elf\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  _litecheck_register_tests(${name} ${folder}/run)
endfunction()
