#include "oracle/ranking.h"

#include <algorithm>
#include <numeric>

#include "oracle/interval.h"

namespace litecheck::oracle {

std::vector<RankKey> rank_keys(const Tensor& tensor) {
  std::vector<RankKey> keys;
  keys.reserve(tensor.count());
  for (const double value : to_doubles(tensor.type, tensor.data)) {
    keys.emplace_back(std::isnan(value) ? -kInfinity : value,
                      tensor.type == DataType::INT64 ? tensor.data.as<int64_t>()[keys.size()] : 0);
  }
  return keys;
}

std::vector<size_t> ranked(std::span<const RankKey> keys, std::span<const double> shown) {
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](size_t a, size_t b) { return keys[a] == keys[b] ? a < b : keys[a] > keys[b]; });
  std::vector<size_t> places(keys.size());
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;

  for (size_t place = 0; place < std::min(shown.size(), order.size()); ++place) {
    if (!(shown[place] >= 0 && shown[place] < static_cast<double>(keys.size()))) continue;
    const auto wanted = static_cast<size_t>(shown[place]);
    const size_t displaced = order[place];
    if (places[wanted] < place || keys[wanted] != keys[displaced]) continue;
    std::swap(order[place], order[places[wanted]]);
    std::swap(places[wanted], places[displaced]);
  }
  return order;
}

}  // namespace litecheck::oracle
