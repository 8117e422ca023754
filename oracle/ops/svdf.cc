#include <ranges>

#include "model/recurrent_operands.h"
#include "model/weight_form.h"
#include "oracle/recurrent.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// Each filter turns the input into one feature, and remembers its last few. A unit weighs all that
// its `rank` filters remember. No output feeds back, so a feature's error is all that is carried.
namespace litecheck::oracle::svdf_ops {
namespace {

using namespace svdf;

Result<Inferred> check_svdf(const Node& node) {
  using enum DataType;
  LITECHECK_TRY(require_sequence(node, kOperands));
  const auto options = node.options_or_defaults<schema::SVDFOptionsT>();
  const Tensor& input = node.input(0);
  const Tensor& feature_weights = node.input(kFeatureWeights);
  const Tensor& time_weights = node.input(kTimeWeights);
  LITECHECK_REQUIRE(input.rank() == 2, "{}an input of this op that is no matrix", kNotJudged);
  LITECHECK_REQUIRE(time_weights.rank() == 2, "the time weights are no matrix");
  const int32_t batch = input.shape[0];
  const int32_t filters = time_weights.shape[0];
  LITECHECK_REQUIRE(options.rank > 0 && filters % options.rank == 0,
                    "a rank of {} does not divide {} filters", options.rank, filters);
  LITECHECK_TRY(require_clamp(options.fused_activation_function));
  LITECHECK_TRY(require_activation(input));
  LITECHECK_TRY(require_activation(node.output(), {input.type}));

  const bool is_integer = input.type == INT8;
  const TypeSet time_types = is_integer ? TypeSet{INT8, INT16} : TypeSet{FLOAT32, INT8, UINT8};
  LITECHECK_TRY(require_activation(time_weights, time_types));
  LITECHECK_TRY(require_plain_weights(time_weights, time_weights.type, time_weights.shape));
  LITECHECK_TRY(require_plain_weights(feature_weights, is_integer ? INT8 : time_weights.type,
                                      {filters, input.shape[1]}));
  const int32_t units = filters / options.rank;
  if (node.has_input(kBias))
    LITECHECK_TRY(require_vector_bias(node.input(kBias), is_integer ? INT32 : FLOAT32, units));
  const Tensor& state = node.input(kState);
  LITECHECK_TRY(require_activation(state, {is_integer ? time_weights.type : FLOAT32}));
  LITECHECK_REQUIRE(state.rank() == 2 && state.shape[0] == batch &&
                        state.shape[1] == element_count(time_weights.shape),
                    "the state does not hold each filter's memory for each batch");
  return Inferred{{{batch, units}},
                  options.rank * (static_cast<double>(input.shape[1]) + time_weights.shape[1])};
}

// `memory` holds the features of each batch and filter, oldest first.
std::vector<Interval> invoke(const Node& node, CarriedArithmetic& arithmetic,
                             std::vector<Interval>& memory) {
  const ValueGrid state(node.input(kState));
  const WeightRows feature_weights(node.input(kFeatureWeights), nullptr, ValueGrid(node.input(0)));
  const WeightRows time_weights(node.input(kTimeWeights), node.optional_input(kBias), state);
  const auto depth = static_cast<size_t>(node.input(0).shape[1]);
  const auto filters = static_cast<size_t>(node.input(kTimeWeights).shape[0]);
  const auto length = static_cast<size_t>(node.input(kTimeWeights).shape[1]);
  const std::vector<Interval> input = exact_values(node.input(0));

  std::shift_left(memory.begin(), memory.end(), 1);
  for (size_t batch = 0; batch < input.size() / depth; ++batch) {
    const std::vector<Factor> values =
        arithmetic.quantized_factors(std::span(input).subspan(batch * depth, depth));
    for (size_t filter = 0; filter < filters; ++filter) {
      const Interval sum = arithmetic.dot(feature_weights, filter, values, depth);
      memory[(batch * filters + filter + 1) * length - 1] =
          state.stored(arithmetic.rescaled_sum(sum, feature_weights, state.step));
    }
  }

  const std::vector<Factor> features = arithmetic.factors(memory);
  const auto units = static_cast<size_t>(node.output().shape[1]);
  const size_t terms = filters / units * length;
  std::vector<Interval> results(node.output().count());
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = arithmetic.dot(time_weights, i % units,
                                std::span(features).subspan(i * terms, terms), terms + 1);
  }
  return results;
}

SequenceResults run(const Node& node, const Precision& precision) {
  CarriedArithmetic arithmetic(node.input(0), node.input(kFeatureWeights), precision);
  std::vector<Interval> memory(node.input(kState).count(), exactly(0));
  SequenceResults results;
  for (size_t invocation = 0; invocation < node.graph().invocation_count(); ++invocation) {
    results.push_back(invoke(only_node(invocation_of(node, invocation)), arithmetic, memory));
    if (!arithmetic.is_defined()) return {};
  }
  if (!arithmetic.is_integer()) return results;
  // Sums that may overflow leave the others to be judged, as in a model with scrambled weights.
  const double limit = 0x1p31 * step_of(node.input(kState)) * step_of(node.input(kTimeWeights));
  const auto is_known = [&](Interval sum) { return radius_of(sum) < limit; };
  return std::ranges::any_of(results | std::views::join, is_known) ? results : SequenceResults{};
}

RealOutputs evaluate_svdf(const Node& node) { return to_real_outputs(node, run(node, kFloat32)); }

Allowance allow_svdf(const Node& node, size_t /*output*/) {
  Allowance allowance;
  if (node.output().is_quantized()) {
    allowance = requantized(std::array{step_of(node.input(kState)) *
                                       step_of(node.input(kTimeWeights)) / step_of(node.output())});
  }
  allowance.activation = node.options_or_defaults<schema::SVDFOptionsT>().fused_activation_function;
  allowance.standing.add(rate_hybrid_sequence(node, kOperands));
  allowance.standing.edge_if(!node.has_input(kBias), "no bias");
  return allowance;
}

std::vector<double> half_errors(const Node& node) {
  return sequence_half_errors(node, run(node, kFloat32), run(node, kFloat16));
}

}  // namespace

std::vector<Rule> rows() {
  return {{OpCode::SVDF,
           kOperands,
           kTypes | TypeSet{kHybrid},
           check_svdf,
           evaluate_svdf,
           allow_svdf,
           {},
           half_errors}};
}

}  // namespace litecheck::oracle::svdf_ops
