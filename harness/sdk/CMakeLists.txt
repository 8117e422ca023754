# What a user's build links and installs. The library shows C functions alone, so that the user's
# flatbuffers and C++ dialect never meet ours.
add_library(litecheck_sdk SHARED library.cc plugin_fuzzer.cc)
litecheck_compile_quickly(litecheck_sdk litecheck_model)
litecheck_carry_runtime(litecheck_sdk)
target_include_directories(litecheck_sdk PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(litecheck_sdk PUBLIC litecheck_target PRIVATE litecheck_cases_graphs litecheck_harness_commands)
target_link_options(litecheck_sdk PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(litecheck_sdk PROPERTIES OUTPUT_NAME litecheck EXPORT_NAME sdk
  SOVERSION 0.1 DEFINE_SYMBOL "")
set_target_properties(litecheck_target PROPERTIES EXPORT_NAME target)
add_library(litecheck::sdk ALIAS litecheck_sdk)
add_executable(litecheck::litecheck ALIAS litecheck)
include(cmake/LitecheckFunctions.cmake)
set_property(GLOBAL PROPERTY LITECHECK_DEVICE_DIR ${PROJECT_SOURCE_DIR}/harness/device)

if(LITECHECK_INSTALL)
  include(package.cmake)
endif()
if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
