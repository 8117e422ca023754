#pragma once

#include <functional>
#include <map>
#include <set>

#include "model/validate.h"

// What the format's control flow and resource variables mean. Whoever walks a model says what its
// other operators give: kernels, a target under test, or the oracle.

namespace litecheck {

// Real models stay far below these limits.
inline constexpr size_t kMaxCallDepth = 64;

// For one invocation.
struct WalkLimits {
  Limits tensors{};
  // Of subgraphs, which includes each pass of a loop and each test of its condition.
  uint64_t calls = 200'000;
  // Elements that the operators of called subgraphs read and write, and the terms that they add up.
  double called_elements = 1e9;
};

// What a tensor holds during a walk.
struct Value {
  Feed feed;
  // A second content that goes wherever the first does: an interval's other end, or a clean run's.
  Feed shadow{};
  DataType type = DataType::FLOAT32;
  // Whether it follows from constants alone.
  bool is_constant = false;
  // Whether it is made up, or follows from something that is.
  bool is_generated = false;

  static Value of(const Feed& feed, DataType type) { return {feed, feed, type}; }
  static Value of(const Tensor& tensor) {
    const Feed feed{tensor.shape, tensor.data};
    return {feed, feed, tensor.type, tensor.is_constant};
  }
  friend bool operator==(const Value&, const Value&) = default;
};
using Values = std::vector<Value>;

struct Place {
  size_t subgraph;
  size_t op;

  friend auto operator<=>(const Place&, const Place&) = default;
};

// Whether the walker itself runs the op.
bool is_control(OpCode code);
// Where its options name other subgraphs.
std::vector<int32_t*> subgraph_fields(Operator& op);
std::vector<int32_t> called_subgraphs(Operator op);
// Whether an invocation can depend on earlier ones.
bool has_state(const Model& model);

// One for each input of the subgraph.
Values values_of(const Subgraph& graph, std::span<const Feed> feeds);
// What each invocation of a bound subgraph feeds, the first included.
std::vector<std::vector<Feed>> feeds_of(const Subgraph& graph);

// The values of an operator's inputs; null for one that is absent, a constant or a variable.
using OperandValues = std::span<const Value* const>;
// The operator alone, bound to one of their two contents. Its outputs have their stored shapes.
Subgraph bound_layer(const Model& model, Place place, OperandValues operands,
                     Feed Value::* content = &Value::feed);

class Walker {
 public:
  struct Hooks {
    // Gives `feed` and `shadow` for each output.
    std::function<Result<Values>(Place place, OperandValues operands)> compute;
    // Whether an IF takes its first branch, or a WHILE goes on after that many passes. By default
    // it is what the condition's feed says.
    std::function<Result<bool>(const Value& condition, size_t passes)> decide{};
    // Is told of each operator that the walker has run itself.
    std::function<void(Place place)> ran{};
    // For an operator that reads a variable before it has a value, which is otherwise an error.
    std::function<Value(Place place)> stand_in{};
  };

  // Each of the model's subgraphs must be valid, and the model must outlive the walker.
  Walker(const Model& model, const WalkLimits& limits, Hooks hooks);

  // Variables keep their values from one invocation to the next.
  Result<Values> invoke(size_t subgraph, Values inputs);

  // Whether an error came of a limit, and not of a model that breaks a rule.
  [[nodiscard]] bool has_met_limit() const { return has_met_limit_; }

  static bool is_true(const Value& condition) { return condition.feed.data.bytes()[0] != 0; }

 private:
  Result<Values> run_subgraph(size_t subgraph, Values inputs);
  Result<Values> call(int32_t subgraph, Values inputs);
  Result<Values> compute(Place place, OperandValues operands);
  Result<Values> control(Place place, Values inputs);
  Result<Values> access_variable(Place place, Values inputs);
  Result<Values> loop(const schema::WhileOptionsT& options, Values carried);
  Result<bool> decide(const Value& condition, size_t passes) const;

  const Model& model_;
  WalkLimits limits_;
  Hooks hooks_;
  // For each subgraph and tensor, the last operator that needs it.
  std::vector<std::vector<size_t>> last_uses_;
  std::map<std::string, Value> variables_;
  std::set<int32_t> initialized_;

  size_t depth_ = 0;
  uint64_t calls_ = 0;
  double called_elements_ = 0;
  uint64_t live_bytes_ = 0;
  bool keeps_state_;
  bool has_met_limit_ = false;
};

}  // namespace litecheck
