#include "harness/support/zip_file.h"

#include <zip.h>

#include <utility>

namespace litecheck::harness {
namespace {

constexpr int64_t kMaxZipMembers = 200'000;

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
                    "the zip is damaged; save or download it again");
  return content;
}

}  // namespace

Status for_each_zip_member(const std::filesystem::path& path, const ZipLimits& limits,
                           const std::function<bool(const std::filesystem::path& name)>& wants,
                           const std::function<Status(const std::string& name, Buffer)>& take) {
  int error = 0;
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, &error), zip_discard);
  LITECHECK_REQUIRE(archive || error != ZIP_ER_NOENT, "there is no such file");
  LITECHECK_REQUIRE(archive, "not a whole zip file; save or download it again");
  const int64_t count = zip_get_num_entries(archive.get(), 0);
  LITECHECK_REQUIRE(count <= kMaxZipMembers, "the zip has more than {} members", kMaxZipMembers);
  std::vector<zip_stat_t> members;
  uint64_t total = 0;
  for (int64_t i = 0; i < count; ++i) {
    zip_stat_t member{};
    LITECHECK_REQUIRE(zip_stat_index(archive.get(), static_cast<uint64_t>(i), 0, &member) == 0,
                      "{}", zip_strerror(archive.get()));
    if (!wants(member.name)) continue;
    total += member.size;
    LITECHECK_REQUIRE(member.size <= limits.member_bytes && total <= limits.total_bytes,
                      "the zip unpacks to more than {} MiB for a member or {} MiB in all",
                      limits.member_bytes >> 20, limits.total_bytes >> 20);
    members.push_back(member);
  }
  for (const zip_stat_t& member : members) {
    LITECHECK_TRY(read_member(archive.get(), member).and_then([&](Buffer content) {
      return take(member.name, std::move(content));
    }));
  }
  return {};
}

}  // namespace litecheck::harness
