#include "cases/spec/spec.h"

#include <algorithm>

namespace litecheck::cases {

void Spec::store(const Parameter& parameter, double value) {
  const auto entry = std::ranges::find(entries_, &parameter, &Entry::parameter);
  if (entry == entries_.end()) {
    entries_.push_back({&parameter, value});
  } else {
    entry->value = value;
  }
}

}  // namespace litecheck::cases
