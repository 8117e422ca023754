litecheck_library(WITH export USES litecheck_harness_report litecheck_harness_triage PRIVATE Threads::Threads)

# An exported test carries these two files.
set(header ${PROJECT_SOURCE_DIR}/kernels/include/litecheck/target.h)
file(READ ${header} target_header_text)
file(READ export/runner.c runner_text)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} export/runner.c)
configure_file(export/texts.h.in generated/export_texts.h @ONLY)
target_include_directories(litecheck_harness_commands SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
