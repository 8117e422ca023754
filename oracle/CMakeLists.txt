litecheck_library(WITH ops USES litecheck_model)
litecheck_list_families(litecheck_oracle oracle Rule ${CMAKE_CURRENT_SOURCE_DIR}/ops)

litecheck_test(oracle_test USES litecheck_oracle)
