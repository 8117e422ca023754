# Nothing here is hot, and its library is slow to optimize.
add_compile_options($<$<CONFIG:Release>:-O1>)
litecheck_library(USES litecheck_harness_judge PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
