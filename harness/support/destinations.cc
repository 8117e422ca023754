#include "harness/support/destinations.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

Status check_writable(const Destination& destination) {
  const auto& [option, path, is_folder] = destination;
  LITECHECK_REQUIRE(!path.empty(), "{} needs a path", option);
  std::error_code error;
  fs::path existing = fs::absolute(path, error);
  const bool exists = fs::exists(existing, error);
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  const bool must_be_folder = is_folder || !exists;
  LITECHECK_REQUIRE(fs::is_directory(existing, error) == must_be_folder,
                    "{} {}: {} is {}a folder; choose another path", option, printable_line(path),
                    printable_line(existing.string()), must_be_folder ? "not " : "");
  LITECHECK_REQUIRE(access(existing.c_str(), W_OK) == 0,
                    "{} {}: {} is not writable; choose another path", option, printable_line(path),
                    printable_line(existing.string()));
  return {};
}

// By its name or by its content, as a fuzzer's reproducer has no extension.
bool is_model(const std::string& path) {
  const auto has_extension = [](const fs::path& one) {
    return lower_case(one.extension().string()) == ".tflite";
  };
  if (has_extension(path) || has_extension(resolved(path))) return true;
  std::error_code ignored;
  std::array<char, 8> start{};
  if (fs::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.begin(), start.end()).ends_with("TFL3");
}

}  // namespace

Status check_destinations(std::span<const Destination> destinations,
                          std::span<const std::string> inputs) {
  std::set<fs::path> taken;
  for (const std::string& input : inputs) taken.insert(resolved(input));
  for (const Destination& destination : destinations) {
    LITECHECK_TRY(check_writable(destination));
    if (destination.is_folder) continue;
    const std::string name = printable_line(destination.path);
    LITECHECK_REQUIRE(taken.insert(resolved(destination.path)).second,
                      "{} is named twice; give each output a file of its own", name);
    LITECHECK_REQUIRE(!is_model(destination.path),
                      "{} {}: litecheck does not write that over a .tflite file; name another file",
                      destination.option, name);
  }
  return {};
}

void save_reports(std::vector<ReportFile> files,
                  const std::function<void(std::string error)>& on_error) {
  // A stream cannot be written again, so it waits until the files are done.
  const auto is_stream = [](const ReportFile& file) { return is_written_in_place(file.path); };
  std::ranges::stable_sort(files, {}, is_stream);
  for (size_t next = 0; next < files.size();) {
    const ReportFile file = files[next];
    const Status written = write_file_atomically(file.path, as_bytes(file.format()));
    if (written && !is_stream(file)) {
      ++next;
      continue;
    }
    files.erase(files.begin() + static_cast<ptrdiff_t>(next));
    if (written) continue;
    on_error(std::format("cannot write {}: {}", file.path, written.error()));
    next = 0;
  }
}

}  // namespace litecheck::harness
