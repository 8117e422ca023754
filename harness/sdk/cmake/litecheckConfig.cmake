include(${CMAKE_CURRENT_LIST_DIR}/litecheckTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LitecheckFunctions.cmake)
set_property(GLOBAL PROPERTY LITECHECK_DEVICE_DIR ${CMAKE_CURRENT_LIST_DIR}/../../../share/litecheck/device)
