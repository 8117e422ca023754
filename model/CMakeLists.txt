find_package(FlatBuffers REQUIRED)
find_program(LITECHECK_FLATC flatc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/schema_generated.h
  COMMAND ${LITECHECK_FLATC} --cpp --cpp-std c++17 --scoped-enums --gen-object-api --gen-compare
          --reflect-types
          -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/schema.fbs
  DEPENDS schema.fbs)

litecheck_library(model
  SOURCES ${generated}/schema_generated.h
          case_file.cc file_io.cc model.cc option_fields.cc reader.cc tensor.cc text.cc validate.cc writer.cc
  USES ${LITECHECK_FMT} flatbuffers::flatbuffers)
target_include_directories(litecheck_model SYSTEM PUBLIC ${generated})

litecheck_test(model_test SOURCES file_io_test.cc reader_test.cc text_test.cc USES litecheck_model)
