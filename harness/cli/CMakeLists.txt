litecheck_library(EXCEPT main.cc USES litecheck_harness_commands PRIVATE CLI11::CLI11 litecheck_zip)
set_source_files_properties(command_line.cc PROPERTIES COMPILE_DEFINITIONS LITECHECK_VERSION="${PROJECT_VERSION}")

add_executable(litecheck main.cc)
target_link_libraries(litecheck PRIVATE litecheck_harness_cli)
litecheck_compile_quickly(litecheck litecheck_model)
litecheck_carry_runtime(litecheck)

if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
