#pragma once

#include <algorithm>
#include <vector>

namespace litecheck::harness {

// Of the items that have one key, the first stays, and `join(first, later)` gives it the others.
template <typename Item, typename KeyOf, typename Join>
void join_alike(std::vector<Item>& items, KeyOf key_of, Join join) {
  std::vector<Item> kept;
  for (Item& item : items) {
    const auto same = std::ranges::find(kept, key_of(item), key_of);
    if (same == kept.end()) {
      kept.push_back(std::move(item));
    } else {
      join(*same, item);
    }
  }
  items = std::move(kept);
}

}  // namespace litecheck::harness
