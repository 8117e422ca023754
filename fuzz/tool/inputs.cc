#include "fuzz/tool/inputs.h"

#include <zip.h>

#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

constexpr uint64_t kMaxInputBytes = 64 << 20;
constexpr uint64_t kMaxUnzippedBytes = 1 << 30;
constexpr int64_t kMaxZipMembers = 200'000;

bool is_input(const fs::path& path) {
  constexpr std::array<std::string_view, 7> kReports{".json", ".xml",     ".log",  ".txt",
                                                     ".md",   ".summary", ".sarif"};
  const std::string name = path.filename().string();
  return !name.empty() && !name.starts_with('.') &&
         std::ranges::count(kReports, lower_case(path.extension().string())) == 0;
}

Result<Buffer> read_member(zip_t* archive, const zip_stat_t& member) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive, member.index, 0), zip_fclose);
  LITECHECK_REQUIRE(file, "{}", zip_strerror(archive));
  int64_t count = 0;
  Buffer content = Buffer::make<uint8_t>(member.size, [&](std::span<uint8_t> bytes) {
    count = zip_fread(file.get(), bytes.data(), bytes.size());
  });
  // The checksum is tested at the end of the data.
  uint8_t extra = 0;
  LITECHECK_REQUIRE(std::cmp_equal(count, member.size) && zip_fread(file.get(), &extra, 1) == 0,
                    "the zip is damaged; download it again");
  return content;
}

Result<std::vector<Input>> unzip(const fs::path& path, const fs::path& folder) {
  int error = 0;
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, &error), zip_discard);
  LITECHECK_REQUIRE(archive, "not a whole zip file; download it again");
  const int64_t count = zip_get_num_entries(archive.get(), 0);
  LITECHECK_REQUIRE(count <= kMaxZipMembers, "the zip has more than {} members", kMaxZipMembers);
  std::vector<zip_stat_t> members;
  uint64_t total = 0;
  for (int64_t i = 0; i < count; ++i) {
    zip_stat_t member{};
    LITECHECK_REQUIRE(zip_stat_index(archive.get(), static_cast<uint64_t>(i), 0, &member) == 0,
                      "{}", zip_strerror(archive.get()));
    if (!is_input(member.name)) continue;
    total += member.size;
    LITECHECK_REQUIRE(member.size <= kMaxInputBytes && total <= kMaxUnzippedBytes,
                      "the zip unpacks to more than 64 MiB for a member or 1 GiB in all");
    members.push_back(member);
  }
  std::vector<Input> inputs;
  for (const zip_stat_t& member : members) {
    const Result<Buffer> content = read_member(archive.get(), member);
    LITECHECK_TRY(content);
    // A member's name never chooses where it is written.
    const fs::path file = folder / content_name(content->bytes());
    LITECHECK_TRY(write_file_atomically(file, content->bytes()));
    inputs.push_back({file, path.string() + '/' + member.name});
  }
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
