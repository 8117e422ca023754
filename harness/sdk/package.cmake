# The program finds its shims from its own place, so bin and share are fixed and a prefix can move.
include(CMakePackageConfigHelpers)
set(source ${PROJECT_SOURCE_DIR})
set(cmake_folder lib/cmake/litecheck)

install(TARGETS litecheck litecheck_sdk litecheck_target EXPORT litecheckTargets
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(EXPORT litecheckTargets NAMESPACE litecheck:: DESTINATION ${cmake_folder})
write_basic_package_version_file(litecheckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/litecheckConfigVersion.cmake DESTINATION ${cmake_folder})
install(DIRECTORY cmake/ DESTINATION ${cmake_folder})
install(DIRECTORY ${source}/kernels/include/litecheck include/litecheck DESTINATION include)
install(DIRECTORY ../adapters ../device ../known ../shims DESTINATION share/litecheck
  PATTERN __pycache__ EXCLUDE)
install(FILES ${source}/README.md ${source}/CHANGELOG.md DESTINATION share/doc/litecheck)
install(DIRECTORY ${source}/docs DESTINATION share/doc/litecheck)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME litecheck)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The litecheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Conformance and fuzz testing of TensorFlow Lite kernels")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Runs generated models on LiteRT, TFLite Micro or your own kernels, judges the\nresults against a float oracle, and saves the smallest case that fails.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, clang, python3-venv")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};litecheck;ALL;/")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake)
include(CPack)
