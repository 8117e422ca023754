litecheck_library(EXCEPT zip_file.cc USES litecheck_model)
if(LITECHECK_SELF_CONTAINED)
  return()
endif()

# Apart, so that fuzzers and the SDK need no libzip.
find_library(LITECHECK_LIBZIP zip REQUIRED)
add_library(litecheck_zip STATIC zip_file.cc)
target_link_libraries(litecheck_zip PUBLIC litecheck_harness_support PRIVATE ${LITECHECK_LIBZIP})
litecheck_compile_quickly(litecheck_zip litecheck_model)
