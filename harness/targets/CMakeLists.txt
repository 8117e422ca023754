litecheck_library(USES litecheck_harness_support litecheck_kernels PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(declaration.cc PROPERTIES COMPILE_DEFINITIONS LITECHECK_VERSION="${PROJECT_VERSION}")

# The program looks for its shims here, beside its own folder.
foreach(shim compiled_model.py frames.py litert.py litert_gpu.py requirements.txt tflm.py)
  configure_file(../shims/${shim} ${PROJECT_BINARY_DIR}/share/litecheck/shims/${shim} COPYONLY)
endforeach()

litecheck_test(targets_test USES litecheck_harness_targets)
