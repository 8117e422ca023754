#include "harness/commands/turns.h"

namespace litecheck::harness {
namespace {

// A failure is shown when its batch ends.
constexpr uint64_t kSlowBatchSize = 16;
// A target converts other types to its own, so most of its faults are to be found in that one.
constexpr double kWeightOfOwnType = 6;

}  // namespace

void Turns::add(const cases::Series& series, uint64_t cases) {
  shares_.push_back(
      {.op = series.op,
       .rank = static_cast<size_t>(std::ranges::count(shares_, series.op, &Share::op)),
       .weight = series.type == settings_.target.own_type ? kWeightOfOwnType : 1,
       .left = cases});
}

std::optional<Turns::Turn> Turns::next() {
  const bool is_slow = settings_.pace->is_slow();
  const bool is_timed = settings_.time_limit().has_value();
  const auto has_had = [&](const Share& share) {
    const auto cases = static_cast<double>(share.cases);
    // A case that is handed back at once has a price too, or such series would take all the time.
    const Seconds time = share.time + cases * settings_.slow_case_time() / 4;
    return std::tuple(share.left == 0, is_slow && is_timed ? time.count() / share.weight : cases,
                      is_slow ? share.rank : 0);
  };
  const auto due = std::ranges::min_element(shares_, {}, has_had);
  if (due == shares_.end()) return std::nullopt;
  // Batches of 2, 4, 8 ... cases, so that every op soon has had a turn.
  const uint64_t doubled = due->cases + 2;
  return take(static_cast<size_t>(due - shares_.begin()),
              is_slow ? (is_timed ? 1 : std::min(doubled, kSlowBatchSize))
                      : (is_timed ? std::min(doubled, kBatchSize) : kBatchSize));
}

void Turns::take_back(const Turn& turn, uint64_t done) {
  shares_[turn.series].cases -= turn.count - done;
  shares_[turn.series].left += turn.count - done;
}

std::optional<Turns::Turn> Turns::take(size_t series, uint64_t most) {
  Share& share = shares_[series];
  if (share.left == 0) return std::nullopt;
  const Turn turn{series, share.turns++, share.cases, std::min(most, share.left)};
  share.cases += turn.count;
  share.left -= turn.count;
  return turn;
}

}  // namespace litecheck::harness
