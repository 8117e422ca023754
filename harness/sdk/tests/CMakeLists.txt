# The tests compile their plug-ins and boards themselves, by the commands that the docs give.
litecheck_test(plugin_test USES litecheck_harness_cli_tests litecheck_sdk)
add_dependencies(plugin_test litecheck)

# The one other full build, so one preset's tests are enough to have it.
if(LITECHECK_FUZZ_PRESET)
  add_test(NAME Package.InstallsAndServesOutsideProjects
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/package)
  set_tests_properties(Package.InstallsAndServesOutsideProjects PROPERTIES TIMEOUT 1800 COST 1000)
endif()
