#include "cases/spec/spec.h"

#include <algorithm>

namespace litecheck::cases {

void Spec::store(const Parameter& parameter, double value) {
  if (const size_t place = place_of(parameter); place < entries_.size()) {
    entries_[place].value = value;
    return;
  }
  entries_.push_back({&parameter, value});
  uint8_t& first = first_with_hash_[hash_of(parameter)];
  if (first == 0) first = static_cast<uint8_t>(std::min<size_t>(entries_.size(), UINT8_MAX));
}

}  // namespace litecheck::cases
