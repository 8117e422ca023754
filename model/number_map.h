#pragma once

#include <map>
#include <string>

#include "model/buffer.h"
#include "model/result.h"

namespace litecheck {

using NumberMap = std::map<std::string, double>;

// The numbers and truth values in a FlexBuffers map, which is how a custom op stores its options.
// Entries of other kinds are left out. Any bytes are safe to pass, which the library's own verifier
// does not ensure: it lets a key run past the end.
Result<NumberMap> read_number_map(ByteSpan bytes);

}  // namespace litecheck
