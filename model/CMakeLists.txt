find_package(FlatBuffers REQUIRED)
find_program(LITECHECK_FLATC flatc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/schema_generated.h
  COMMAND ${LITECHECK_FLATC} --cpp --cpp-std c++17 --scoped-enums --gen-object-api --gen-compare
          --reflect-types
          -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/schema.fbs
  DEPENDS schema.fbs
  CODEGEN)

litecheck_library(SOURCES ${generated}/schema_generated.h USES flatbuffers::flatbuffers)
target_include_directories(litecheck_model SYSTEM PUBLIC ${generated})
set_source_files_properties(precompiled.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_precompile_headers(litecheck_model PRIVATE <model/precompiled.h>)

if(LITECHECK_TESTS)
  # Holds the tests' precompiled header.
  file(CONFIGURE OUTPUT empty.cc CONTENT "")
  add_library(litecheck_test_headers STATIC ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
  target_link_libraries(litecheck_test_headers PUBLIC litecheck_model GTest::gmock)
  target_precompile_headers(litecheck_test_headers PRIVATE <model/precompiled.h> <model/test_support.h>)
endif()
litecheck_test(model_test USES litecheck_model)
