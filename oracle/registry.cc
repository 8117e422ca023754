#include <algorithm>
#include <array>

#include "oracle/rule.h"

namespace litecheck::oracle {

// Each is defined in a file of its own under ops/.
Rule concatenation_rule();
Rule depthwise_conv_rule();
Rule div_rule();
Rule pool_rule(OpCode code);
Rule relu_rule(OpCode code);
Rule split_rule();

const Rule* find_rule(OpCode code) {
  static const std::array kRules{
      concatenation_rule(),
      depthwise_conv_rule(),
      div_rule(),
      pool_rule(OpCode::AVERAGE_POOL_2D),
      pool_rule(OpCode::L2_POOL_2D),
      pool_rule(OpCode::MAX_POOL_2D),
      relu_rule(OpCode::RELU),
      relu_rule(OpCode::RELU6),
      split_rule(),
  };
  const auto* rule = std::ranges::find(kRules, code, &Rule::code);
  return rule == kRules.end() ? nullptr : rule;
}

}  // namespace litecheck::oracle
