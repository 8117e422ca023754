#include "cases/shrink/variants.h"

#include <algorithm>

namespace litecheck::cases {

std::optional<DescribedTrial> find_variant(const Spec& knobs, const Subgraph& donor,
                                           int fresh_draws, const StillFails& accept) {
  std::vector<Subgraph> offered;
  const auto offer = [&](Result<Trial> trial) -> std::optional<DescribedTrial> {
    if (!trial || !trial->expectation.is_valid()) return std::nullopt;
    if (std::ranges::find(offered, trial->graph) != offered.end()) return std::nullopt;
    offered.push_back(trial->graph);
    DescribedTrial variant(std::move(*trial));
    if (!accept(variant)) return std::nullopt;
    return variant;
  };
  for (const Carry carry : {Carry{}, Carry{.keeps_end = true}, Carry{.keeps_real_values = false}}) {
    if (auto variant = offer(rebuild(knobs, donor, carry))) return variant;
  }
  for (int draw = 0; draw < fresh_draws; ++draw) {
    const DataPlan plan{.seed = static_cast<uint64_t>(draw),
                        .pattern = draw % 2 == 0 ? Pattern::kSmall : Pattern::kAny};
    if (auto variant = offer(build(knobs, plan))) return variant;
  }
  return std::nullopt;
}

}  // namespace litecheck::cases
