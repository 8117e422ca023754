#pragma once

#include <map>
#include <set>
#include <string>

#include "model/model.h"
#include "model/result.h"
#include "model/validate.h"

namespace litecheck {

using Metadata = std::map<std::string, Buffer>;

struct ModelFile {
  Model model;
  Metadata metadata;
  // Departures from the strict form that were mended while reading.
  std::set<std::string> deviations;
};

// Verifies the flatbuffer, unpacks it and validates each subgraph. Any bytes are safe to pass:
// time and memory stay proportional to their length.
Result<ModelFile> read_model(ByteSpan bytes, const Limits& limits = {});
// The same, but large constants stay in the file's bytes.
Result<ModelFile> read_model(const Buffer& file, const Limits& limits = {});

}  // namespace litecheck
