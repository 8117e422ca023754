# Each may use only those before it.
add_subdirectory(spec)
add_subdirectory(ops)
add_subdirectory(generate)
add_subdirectory(graphs)
add_subdirectory(shrink)
if(LITECHECK_TESTS)
  add_subdirectory(named)
endif()

litecheck_test(cases_test WITH spec ops generate graphs shrink USES litecheck_cases_graphs litecheck_cases_shrink)
