#include "oracle/workload.h"

#include "oracle/expectation.h"

namespace litecheck::oracle {

Status size_layer(Subgraph& layer, const Limits& limits) {
  // About a minute of the oracle's time; the largest layers of real models have a tenth of it.
  constexpr double kMaxTerms = 1e11;
  const Result<Inferred> inferred = infer_shapes(layer, 0);
  if (!inferred) return {};
  LITECHECK_TRY(validate(layer, limits));
  const double terms = inferred->terms * static_cast<double>(only_node(layer).output().count());
  LITECHECK_REQUIRE(terms <= kMaxTerms, "the operator adds up {:.2g} terms; the limit is {:.0g}",
                    terms, kMaxTerms);
  return {};
}

void shape_outputs(Subgraph& layer) { std::ignore = infer_shapes(layer, 0); }

Status require_own_state(const Node& node) {
  const Rule* rule = find_rule(node.code());
  for (size_t i = 0; i < node.input_count(); ++i) {
    const bool is_state = rule != nullptr && rule->operands[i].role == Role::kState;
    LITECHECK_REQUIRE(is_state || !node.has_input(i) || !node.input(i).is_variable,
                      "it reads a variable tensor that is not its own state");
  }
  return {};
}

}  // namespace litecheck::oracle
