#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace litecheck::oracle {

enum class Tier : uint8_t {
  kTypical,    // A converter emits it. The target must match.
  kEdge,       // Legal, with one right answer. The target must match.
  kExtreme,    // No agreed answer. The target must answer or refuse, and survive.
  kMalformed,  // Breaks a rule. The target must refuse, and survive.
};

inline constexpr std::array kTiers{Tier::kTypical, Tier::kEdge, Tier::kExtreme, Tier::kMalformed};

std::string_view tier_name(Tier tier);
std::optional<Tier> parse_tier(std::string_view name);

constexpr bool has_one_answer(Tier tier) { return tier <= Tier::kEdge; }

class TierSet {
 public:
  constexpr TierSet(std::initializer_list<Tier> tiers) {
    for (const Tier tier : tiers) add(tier);
  }
  static constexpr TierSet judged() { return {Tier::kTypical, Tier::kEdge}; }
  static constexpr TierSet all() {
    return {Tier::kTypical, Tier::kEdge, Tier::kExtreme, Tier::kMalformed};
  }

  constexpr void add(Tier tier) { bits_ |= 1U << static_cast<unsigned>(tier); }
  [[nodiscard]] constexpr bool contains(Tier tier) const {
    return ((bits_ >> static_cast<unsigned>(tier)) & 1U) != 0;
  }

  friend bool operator==(TierSet, TierSet) = default;

 private:
  unsigned bits_ = 0;
};

// The highest tier that any part of a case calls for, and why. Reasons are literals.
struct Standing {
  Tier tier = Tier::kTypical;
  std::string_view reason{};

  constexpr void add(const Standing& other) {
    if (other.tier > tier) *this = other;
  }
  constexpr void edge_if(bool condition, std::string_view why) {
    if (condition && tier < Tier::kEdge) *this = {Tier::kEdge, why};
  }
  constexpr void extreme_if(bool condition, std::string_view why) {
    if (condition && tier < Tier::kExtreme) *this = {Tier::kExtreme, why};
  }
};

}  // namespace litecheck::oracle
