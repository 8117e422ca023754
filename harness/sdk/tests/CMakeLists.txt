# The tests compile their plug-ins and boards themselves, by the commands that the docs give.
litecheck_test(plugin_test SOURCES board_test.cc export_test.cc matcher_test.cc plugin_test.cc
  rounding_test.cc
  USES cli_fixture litecheck_sdk)
target_compile_definitions(plugin_test PRIVATE LITECHECK_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(plugin_test litecheck)

# The one other full build, so one preset's tests are enough to have it.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_test(NAME Package.InstallsAndServesOutsideProjects
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_SOURCE_DIR}
            ${CMAKE_CURRENT_BINARY_DIR}/package ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
  set_tests_properties(Package.InstallsAndServesOutsideProjects PROPERTIES TIMEOUT 1800 COST 1000)
endif()
