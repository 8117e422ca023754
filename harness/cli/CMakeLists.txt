litecheck_library(EXCEPT main.cc USES litecheck_harness_commands PRIVATE CLI11::CLI11 litecheck_zip)
set_source_files_properties(command_line.cc PROPERTIES COMPILE_DEFINITIONS LITECHECK_VERSION="${PROJECT_VERSION}")

find_library(LITECHECK_MIMALLOC mimalloc REQUIRED)
file(CONFIGURE OUTPUT allocator.cxx CONTENT "#include <mimalloc-new-delete.h>\n")
add_library(litecheck_allocator STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/allocator.cxx)
target_link_libraries(litecheck_allocator PRIVATE -l:libc.so.6 ${LITECHECK_MIMALLOC})
set_target_properties(litecheck_allocator PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(litecheck main.cc)
target_link_libraries(litecheck PRIVATE litecheck_harness_cli)
litecheck_compile_quickly(litecheck litecheck_model)
litecheck_allocate_quickly(litecheck)

if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
