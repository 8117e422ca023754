#pragma once

#include "harness/campaign.h"
#include "oracle/rounding.h"

namespace litecheck::harness {

// Which rule a target follows for one op and type.
struct NamedRounding {
  OpCode op;
  DataType type;
  // Cases near ties that it got right, which are the ones that count, and all the others.
  uint64_t compared = 0;
  uint64_t left_out = 0;
  // Whether over a quarter of its answers were wrong. What is left then shows no rule.
  bool is_often_wrong = false;
  // Those that fit every case: the plainest form of each arithmetic. More than one means that the
  // cases did not tell them apart.
  std::vector<oracle::RoundingRule> rules{};
  // Where none does: the one that fits most cases, then the one that fits most of the rest, as when
  // a fast path and its fallback differ.
  struct Share {
    oracle::RoundingRule rule;
    uint64_t cases;
  };
  std::vector<Share> closest{};
};

// For each series of the plan that requantizes and that the target takes.
Result<std::vector<NamedRounding>> name_rounding(const CampaignPlan& plan,
                                                 const TargetChoice& choice);

std::string to_text(std::span<const NamedRounding> cells);
std::string to_json(std::span<const NamedRounding> cells, std::string_view target, uint64_t seed);

}  // namespace litecheck::harness
