#include "oracle/tier.h"

#include "model/text.h"

namespace litecheck::oracle {

std::string_view tier_name(Tier tier) {
  constexpr std::array<std::string_view, 4> kNames{"typical", "edge", "extreme", "malformed"};
  return kNames[static_cast<size_t>(tier)];
}

std::optional<Tier> parse_tier(std::string_view name) {
  for (const Tier tier : kTiers) {
    if (tier_name(tier) == lower_case(name)) return tier;
  }
  return std::nullopt;
}

}  // namespace litecheck::oracle
