#pragma once

#include <span>
#include <utility>
#include <vector>

#include "model/tensor.h"

namespace litecheck::oracle {

// Orders as the element does. The second part tells apart int64 values that share a double.
using RankKey = std::pair<double, int64_t>;

// NaN ranks as minus infinity.
std::vector<RankKey> rank_keys(const Tensor& tensor);

// The indices of all keys, largest first. Equal keys may come in any order, so each place gets the
// index that a target has shown there, if that is one of its right answers.
std::vector<size_t> ranked(std::span<const RankKey> keys, std::span<const double> shown);

}  // namespace litecheck::oracle
