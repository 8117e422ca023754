#pragma once

#include <filesystem>

// A library that was built for gcov or llvm-cov writes its counts when its process exits, and a
// worker that finds a fault never does.
namespace litecheck::harness {

// Before the library is loaded. LLVM's profiles replace one another, unless their name says not to.
void make_profiles_add_up(const std::filesystem::path& library);

// Takes the handle from dlopen. The counts of that library, and of those that came with it, are
// then also written on a fatal signal, on SIGTERM and when a sanitizer ends the process. Nothing
// changes for libraries that count nothing.
void save_counts_on_death(void* library);

}  // namespace litecheck::harness
