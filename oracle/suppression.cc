#include "oracle/suppression.h"

#include <algorithm>
#include <tuple>

#include "oracle/bounds.h"

namespace litecheck::oracle::suppression {
namespace {

// An area is two differences and a product: 3u. The union U = A + B - I gets that from each of its
// terms, which add up to at most 3U, and 2u and u from its two steps: 12u. The quotient makes
// 3 + 12 + 1, and one more covers products of errors.
constexpr double kOverlapError = 17 * kFloatUlp;
// With sides in this range no area overflows, and flushing an intersection costs the quotient at
// most 2^-126 / 2^-80.
constexpr Interval kSoundSides{0x1p-40, 0x1p60};
constexpr double kOverlapFlush = 0x1p-46;

// With both boxes grown by their errors, or shrunk by them if `outward` is -1.
double shared_area(const Box& a, const Box& b, double outward) {
  double area = 1;
  for (size_t axis = 0; axis < a.size(); ++axis) {
    const double grow_a = outward * a[axis].error;
    const double grow_b = outward * b[axis].error;
    area *= std::max(std::min(a[axis].high + grow_a, b[axis].high + grow_b) -
                         std::max(a[axis].low - grow_a, b[axis].low - grow_b),
                     0.0);
  }
  return area;
}

// The intersection over the union. Rounding keeps order, so it is never above 1.
Interval overlap_of(const Box& a, const Box& b) {
  const double most = shared_area(a, b, 1);
  if (most == 0) return {0, 0};
  const double least = shared_area(a, b, -1);
  const double widest = shared_area(a, a, 1) + shared_area(b, b, 1) - least;
  const double narrowest = std::max(shared_area(a, a, -1) + shared_area(b, b, -1) - most, most);
  return {std::max(least / widest * (1 - kOverlapError) - kOverlapFlush, 0.0),
          std::min(most / narrowest * (1 + kOverlapError) + kOverlapFlush, 1.0)};
}

// The exponent takes three roundings, exp is within 4u, and the product rounds once more. The
// weight and the product may each be flushed. No overlap means a weight of exactly 1.
Interval decayed(Interval score, Interval overlap, double sigma) {
  if (overlap.high == 0) return score;
  const auto weight = [&](double value, double outward) {
    const double exponent = value * value / (2 * sigma) * (1 - outward * 3 * kFloatUlp);
    return std::exp(-exponent) * (1 + outward * 5 * kFloatUlp) + outward * kFloatFlush;
  };
  return {std::max(score.low * weight(overlap.high, -1) - kFloatFlush, 0.0),
          score.high * weight(overlap.low, 1) + kFloatFlush};
}

// Null where the selection ends.
const Candidate* choose_next(const Contest& contest, size_t place, const Shown& shown) {
  bool must_go_on = false;
  double to_beat = -kInfinity;
  for (const Candidate& candidate : contest.candidates) {
    if (candidate.is_doubtful || !(candidate.score.low > contest.score_floor)) continue;
    must_go_on = true;
    to_beat = std::max(to_beat, candidate.score.low);
  }
  if (!must_go_on && !(static_cast<double>(place) < shown.count)) return nullptr;

  const Candidate* best = nullptr;
  std::tuple<Shown::Distance, bool, double> best_rank;
  for (const Candidate& candidate : contest.candidates) {
    if (candidate.score.high < to_beat) continue;
    const std::tuple rank{shown.distance ? shown.distance(place, candidate) : Shown::Distance{},
                          candidate.is_doubtful, -candidate.score.high};
    if (best != nullptr && !(rank < best_rank)) continue;
    best = &candidate;
    best_rank = rank;
  }
  return best;
}

// Applies the winner to a candidate, and returns whether that may still be kept.
bool survives(Candidate& candidate, const Candidate& winner, bool is_label_full,
              const Contest& contest) {
  // The kernel has passed over a better one, so it had dropped that.
  if (candidate.score.low > winner.score.high) return false;
  if (candidate.label != winner.label) return true;
  if (is_label_full || candidate.box == winner.box) return false;
  const Interval overlap = overlap_of(contest.boxes[candidate.box], contest.boxes[winner.box]);
  candidate.is_doubtful |= overlap.high > contest.overlap_limit.low;
  if (contest.sigma > 0) candidate.score = decayed(candidate.score, overlap, contest.sigma);
  return overlap.low <= contest.overlap_limit.high && candidate.score.high > contest.score_floor;
}

}  // namespace

std::vector<Candidate> keep_best(Contest contest, const Shown& shown) {
  std::vector<Candidate>& left = contest.candidates;
  std::erase_if(left,
                [&](const Candidate& one) { return !(one.score.high > contest.score_floor); });
  std::vector<Candidate> kept;
  while (kept.size() < contest.limit) {
    const Candidate* next = choose_next(contest, kept.size(), shown);
    if (next == nullptr) break;
    const Candidate& winner = kept.emplace_back(*next);
    const auto alike =
        static_cast<size_t>(std::ranges::count(kept, winner.label, &Candidate::label));
    size_t end = 0;
    for (Candidate candidate : left) {
      if (survives(candidate, winner, alike >= contest.limit_per_label, contest))
        left[end++] = candidate;
    }
    left.resize(end);
  }
  return kept;
}

Standing rate_boxes(std::span<const Box> boxes) {
  Standing standing;
  for (const Box& box : boxes) {
    for (const Side& side : box) {
      const double length = side.high - side.low;
      standing.edge_if(length == 0, "a box without area");
      standing.extreme_if(length != 0 && !kSoundSides.contains(length),
                          "a side of a box that is outside 2^-40..2^60");
      standing.extreme_if(std::abs(side.low) > kSoundSides.high, "a box that lies beyond 2^60");
    }
  }
  return standing;
}

}  // namespace litecheck::oracle::suppression
