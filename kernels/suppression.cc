#include "kernels/suppression.h"

#include <algorithm>
#include <cmath>

namespace litecheck::kernels::suppression {
namespace {

float area_of(const Box& box) {
  return std::max(box.bottom - box.top, 0.0F) * std::max(box.right - box.left, 0.0F);
}

float intersection_over_union(const Box& a, const Box& b) {
  const float shared = area_of({std::max(a.top, b.top), std::max(a.left, b.left),
                                std::min(a.bottom, b.bottom), std::min(a.right, b.right)});
  return shared > 0 ? shared / (area_of(a) + area_of(b) - shared) : 0;
}

}  // namespace

std::span<const Candidate> keep_best(std::span<Candidate> candidates, std::span<const Box> boxes,
                                     const Settings& settings) {
  size_t kept = 0;
  while (kept < std::min(settings.limit, candidates.size())) {
    const std::span<Candidate> rest = candidates.subspan(kept);
    const auto best = std::ranges::max_element(rest, {}, &Candidate::score);
    std::rotate(rest.begin(), best, best + 1);
    const Candidate winner = candidates[kept++];
    const auto alike = std::ranges::count(candidates.first(kept), winner.label, &Candidate::label);
    const bool is_label_full = static_cast<size_t>(alike) >= settings.limit_per_label;

    size_t end = kept;
    for (Candidate candidate : candidates.subspan(kept)) {
      if (candidate.label == winner.label) {
        const float overlap = intersection_over_union(boxes[candidate.box], boxes[winner.box]);
        if (is_label_full || overlap > settings.overlap_limit) continue;
        if (settings.sigma > 0) {
          candidate.score *= std::exp(-0.5F * overlap * overlap / settings.sigma);
          if (!(candidate.score > settings.score_floor)) continue;
        }
      }
      candidates[end++] = candidate;
    }
    candidates = candidates.first(end);
  }
  return candidates.first(kept);
}

}  // namespace litecheck::kernels::suppression
