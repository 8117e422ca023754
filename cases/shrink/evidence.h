#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cases/spec/condition.h"

namespace litecheck::cases {

// What running variants of one smallest case has shown.
struct Evidence {
  std::vector<Spec> failing;
  // One knob differs, and no values made it fail.
  std::vector<Spec> passing_knobs;
  // Only the values differ.
  std::vector<Spec> passing_values;

  void add(const Evidence& other);
};

// Cases as the generator draws them. Unlike variants, they tell how often a failure comes.
struct CampaignCases {
  std::vector<const Spec*> failing;
  std::vector<const Spec*> passing;

  static CampaignCases passing_alone(std::span<const Spec> passes);
  [[nodiscard]] CampaignCases meeting(const Conditions& conditions) const;
};

struct Counts {
  double failing = 0;
  double passing = 0;

  friend Counts operator+(Counts a, Counts b) {
    return {a.failing + b.failing, a.passing + b.passing};
  }
  friend Counts operator-(Counts a, Counts b) {
    return {a.failing - b.failing, a.passing - b.passing};
  }
  [[nodiscard]] double total() const { return failing + passing; }
  [[nodiscard]] double failure_rate() const { return failing / std::max(total(), 1.0); }
};

Counts count_meeting(const Conditions& conditions, const CampaignCases& campaign);

}  // namespace litecheck::cases
