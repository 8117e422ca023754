#pragma once

#include <filesystem>
#include <functional>

#include "model/buffer.h"
#include "model/result.h"

namespace litecheck::harness {

struct ZipLimits {
  uint64_t member_bytes;
  uint64_t total_bytes;
};

// Unpacks each member that `wants` takes. Sizes are checked before any is unpacked.
Status for_each_zip_member(const std::filesystem::path& path, const ZipLimits& limits,
                           const std::function<bool(const std::filesystem::path& name)>& wants,
                           const std::function<Status(const std::string& name, Buffer)>& take);

}  // namespace litecheck::harness
