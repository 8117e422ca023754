find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)

litecheck_library(harness
  SOURCES assess.cc batch.cc campaign.cc case_loader.cc interrupt.cc known_failures.cc ledger.cc
          names.cc progress.cc replay.cc screen.cc serve.cc triage.cc
          layers/model_check.cc layers/model_loader.cc layers/model_rules.cc layers/npy.cc
          memory/buffer_layout.cc memory/fill.cc memory/guarded_call.cc memory/memory.cc
          plugin/declaration.cc plugin/device.cc plugin/kernel_call.cc plugin/plugin.cc
          report/html.cc report/json.cc report/junit.cc report/junit_suite.cc report/report.cc report/text.cc
          rounding/match.cc rounding/naming.cc
          targets/child_process.cc targets/exec_target.cc targets/protocol.cc
          targets/target_choice.cc
  USES litecheck_cases litecheck_kernels
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ${LITECHECK_TOML} Threads::Threads
          ${CMAKE_DL_LIBS})
set_source_files_properties(command_line.cc plugin/declaration.cc
  PROPERTIES COMPILE_DEFINITIONS LITECHECK_VERSION="${PROJECT_VERSION}")

add_executable(litecheck main.cc command_line.cc plans.cc tools.cc
  export/c_literals.cc export/c_test.cc)
target_link_libraries(litecheck PRIVATE litecheck_harness CLI11::CLI11)


# An exported test carries these two files.
set(header ${PROJECT_SOURCE_DIR}/kernels/include/litecheck/target.h)
file(READ ${header} target_header_text)
file(READ export/runner.c runner_text)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} export/runner.c)
configure_file(export/texts.h.in generated/export_texts.h @ONLY)
target_include_directories(litecheck SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The program looks for its shims here, beside its own folder.
foreach(shim frames.py litert.py requirements.txt tflm.py)
  configure_file(shims/${shim} ${PROJECT_BINARY_DIR}/share/litecheck/shims/${shim} COPYONLY)
endforeach()

if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(power)
endif()
