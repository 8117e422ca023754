litecheck_library(WITH bug_report export USES litecheck_harness_report litecheck_harness_triage PRIVATE Threads::Threads)

# An exported test carries these two files.
set(header ${PROJECT_SOURCE_DIR}/kernels/include/litecheck/target.h)
file(READ ${header} target_header_text)
file(READ export/runner.c runner_text)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} export/runner.c)
configure_file(export/texts.h.in generated/export_texts.h @ONLY)

# A bug report's script is made of these.
file(GLOB scripts CONFIGURE_DEPENDS bug_report/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
set(python_texts "")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  file(READ ${script} text)
  string(APPEND python_texts "inline constexpr std::string_view ${name} = R\"text(${text})text\";\n")
endforeach()
configure_file(bug_report/texts.h.in generated/bug_report_texts.h @ONLY)

target_include_directories(litecheck_harness_commands SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
