#include "harness/measure/power/pairs.h"

#include "cases/generate/build.h"
#include "harness/measure/power/search.h"

namespace litecheck::harness::power {

std::vector<FaultPair> pairs_among(std::span<const Fault* const> faults) {
  std::vector<const Fault*> usual(std::from_range, faults);
  std::erase_if(usual, [](const Fault* fault) {
    return fault->setting != Setting::kDefault || !fault->rule.empty() || fault->is_blind();
  });
  std::vector<FaultPair> pairs;
  for (size_t later = 0; later < usual.size(); ++later) {
    for (const Fault* first : std::span(usual).first(later)) {
      const Fault* second = usual[later];
      const auto op = std::ranges::find_first_of(first->ops, second->ops);
      const auto type = std::ranges::find_first_of(first->types, second->types);
      if (op != first->ops.end() && type != first->types.end())
        pairs.push_back({first, second, *op, *type});
    }
  }
  return pairs;
}

bool show_apart(const FaultPair& pair, const cases::Series& series, uint64_t cases) {
  std::array<bool, 2> alone{};
  for (uint64_t index = 0; index < cases && !(alone[0] && alone[1]); ++index) {
    const oracle::Trial trial = default_trial(*pair.first, series, index);
    const bool first = shows(*pair.first, trial);
    if (first != shows(*pair.second, trial)) alone[first ? 0 : 1] = true;
  }
  return alone[0] && alone[1];
}

Outcome run_both(const Fault& first, const Fault& second, const Subgraph& graph) {
  const Node node = only_node(graph);
  const auto is_for_op = [&](const Fault& one) {
    return std::ranges::contains(one.ops, node.code());
  };
  const Outcome plain = run_planted(*std::ranges::find_if(catalog().plain, is_for_op), graph);
  Outcome own = run_planted(first, graph);
  Outcome other = run_planted(second, graph);
  // Only wrong values can be mixed.
  const auto has_only_values = [&](const Outcome& one) {
    return one.kind == Outcome::Kind::kDone && one.shapes == plain.shapes &&
           (!one.moved || one.moved->kind == Outcome::Kind::kDone);
  };
  if (!has_only_values(own)) return own;
  if (!has_only_values(other)) return other;

  const size_t size = element_size(node.output().type);
  const auto mixed = [&](Outcome one, const Outcome& another) {
    std::vector<uint8_t> bytes(std::from_range, one.outputs[0].bytes());
    for (size_t at = 0; at < bytes.size(); at += size) {
      const auto element = [&](const Outcome& of) {
        return of.outputs[0].bytes().subspan(at, size);
      };
      if (std::ranges::equal(element(one), element(plain)))
        std::ranges::copy(element(another), &bytes[at]);
    }
    one.outputs[0] = Buffer::copy_of(bytes);
    return one;
  };
  Outcome both = mixed(own, other);
  if (own.moved || other.moved)
    both.moved = std::make_shared<Outcome>(
        mixed(own.moved ? *own.moved : own, other.moved ? *other.moved : other));
  return both;
}

}  // namespace litecheck::harness::power
