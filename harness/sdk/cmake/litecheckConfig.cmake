include(${CMAKE_CURRENT_LIST_DIR}/litecheckTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LitecheckFunctions.cmake)
