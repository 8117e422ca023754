litecheck_library(USES litecheck_harness_judge PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
