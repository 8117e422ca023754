#include "fuzz/tool/inputs.h"

#include "harness/support/zip_file.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

constexpr uint64_t kMaxInputBytes = 64 << 20;
constexpr uint64_t kMaxUnzippedBytes = 1 << 30;

bool is_input(const fs::path& path) {
  constexpr std::array<std::string_view, 7> kReports{".json", ".xml",     ".log",  ".txt",
                                                     ".md",   ".summary", ".sarif"};
  const std::string name = path.filename().string();
  return !name.empty() && !name.starts_with('.') &&
         std::ranges::count(kReports, lower_case(path.extension().string())) == 0;
}

Result<std::vector<Input>> unzip(const fs::path& path, const fs::path& folder) {
  std::vector<Input> inputs;
  const auto take = [&](const std::string& name, const Buffer& content) {
    // A member's name never chooses where it is written.
    inputs.push_back({folder / content_name(content.bytes()), path.string() + '/' + name});
    return write_file_atomically(inputs.back().file, content.bytes());
  };
  LITECHECK_TRY(
      harness::for_each_zip_member(path, {kMaxInputBytes, kMaxUnzippedBytes}, is_input, take));
  return inputs;
}

bool starts_with(const fs::path& path, size_t offset, std::string_view magic) {
  const Result<Buffer> content = read_file(path, kMaxUnzippedBytes);
  return content && content->size() >= offset &&
         as_text(content->bytes().subspan(offset)).starts_with(magic);
}

}  // namespace

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Result<std::vector<Input>> gather_inputs(const fs::path& path, const fs::path& unzip_folder) {
  if (!fs::is_directory(path)) {
    if (lower_case(path.extension().string()) == ".zip" && fs::exists(path))
      return unzip(path, unzip_folder);
    LITECHECK_TRY(read_file(path, kMaxInputBytes));
    return std::vector{Input{path, path.string()}};
  }
  std::vector<Input> inputs;
  for (const fs::path& file : files_in(path)) {
    if (!is_input(file)) continue;
    const Result<std::vector<Input>> inside = gather_inputs(file, unzip_folder);
    LITECHECK_REQUIRE(inside, "{}: {}", file.filename().string(), inside.error());
    inputs.insert(inputs.end(), inside->begin(), inside->end());
  }
  return inputs;
}

bool is_named_as_a_model(const Input& input) { return lower_case(input.name).ends_with(".tflite"); }

const FuzzTarget* guess_target(const Input& input) {
  const FuzzTarget* named = nullptr;
  for (const fs::path& part : fs::absolute(input.name)) {
    const std::string name = lower_case(part.string());
    for (const FuzzTarget& target : all_targets()) {
      if (name == target.name || name.contains(std::format("fuzz_{}", target.name)))
        named = &target;
    }
  }
  // A finding's case file may lie in the folder of the target that found it.
  if (starts_with(input.file, 4, "TFL3") && (named == nullptr || is_named_as_a_model(input)))
    return find_target("model_bytes");
  return named == nullptr && starts_with(input.file, 0, "LCK1") ? find_target("parsers") : named;
}

}  // namespace litecheck::fuzz
