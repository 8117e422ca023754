litecheck_library(WITH bug_report export write_known USES litecheck_harness_report litecheck_harness_triage PRIVATE Threads::Threads)

# An exported test is one file that carries these, less the lines that tie them together.
function(read_for_export variable)
  set(all "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(REGEX REPLACE "#pragma once\n+|#include (\"[a-z_.]+\"|<litecheck/target.h>)\n+" "" text "${text}")
    string(APPEND all "\n${text}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()
read_for_export(target_header_text ${PROJECT_SOURCE_DIR}/kernels/include/litecheck/target.h)
read_for_export(case_types_text export/runner/cases.h)
read_for_export(runner_text export/runner/judging.h export/runner/kernel_calls.h export/runner/runtime_calls.h
  export/runner/main.c)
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
