# toml++ is compiled from its headers: its exceptions must come from the C++ library that we carry.
find_path(LITECHECK_TOML_INCLUDE toml++/toml.h REQUIRED)
litecheck_library(USES litecheck_cases_graphs litecheck_cases_shrink litecheck_harness_judge litecheck_harness_targets)
target_include_directories(litecheck_harness_triage SYSTEM PRIVATE ${LITECHECK_TOML_INCLUDE})
set_source_files_properties(known_failures.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
