# Nothing here is installed, or linked into anything that is.
add_subdirectory(bench)
add_subdirectory(power)
