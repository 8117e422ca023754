#include <cstring>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"
#include "kernels/recurrent.h"
#include "model/recurrent_operands.h"

namespace litecheck::kernels::svdf_ops {
namespace {

using namespace svdf;

struct Sizes {
  size_t batch;
  size_t depth;
  size_t filters;
  size_t memory;
  size_t units;

  // The features that one unit weighs lie together in the state, and so do its time weights.
  [[nodiscard]] size_t terms() const { return filters / units * memory; }
  [[nodiscard]] size_t newest(size_t row, size_t filter) const {
    return (row * filters + filter + 1) * memory - 1;
  }
};

// Each filter's features move one place. Its newest is then stale, until it is written.
void age(const Sizes& sizes, size_t element_bytes, const Operands& operands) {
  auto* state = operands.state<uint8_t>(kState);
  std::memmove(state, state + element_bytes,
               (sizes.batch * sizes.filters * sizes.memory - 1) * element_bytes);
}

// Hybrid weights are dequantized.
Eval float_eval(const Node& node, const Sizes& sizes, const ActivationRange& range) {
  return [=, feature_weights = RealElements(node.input(kFeatureWeights)),
          time_weights = RealElements(node.input(kTimeWeights)),
          input = std::vector<double>(sizes.depth),
          features = std::vector<double>(sizes.terms())](const Operands& operands) mutable {
    const RealElements floats;
    auto* state = operands.state<float>(kState);
    const auto* bias = operands.input<float>(kBias);
    age(sizes, sizeof(float), operands);
    for (size_t row = 0; row < sizes.batch; ++row) {
      floats.read_vector(operands.inputs[0], row, input);
      for (size_t filter = 0; filter < sizes.filters; ++filter) {
        floats.write(state, sizes.newest(row, filter),
                     feature_weights.dot(operands.inputs[kFeatureWeights], filter, input));
      }
    }
    for (size_t i = 0; i < sizes.batch * sizes.units; ++i) {
      const size_t unit = i % sizes.units;
      floats.read_vector(state, i, features);
      const double sum = time_weights.dot(operands.inputs[kTimeWeights], unit, features) +
                         (bias == nullptr ? 0.0F : bias[unit]);
      operands.output<float>()[i] = clamp_output<float>(static_cast<float>(sum), range);
    }
    return EvalStatus{};
  };
}

template <typename T>
int64_t integer_dot(const T* values, int32_t zero_point, const T* weights, size_t count) {
  int64_t sum = 0;
  for (size_t i = 0; i < count; ++i) sum += int64_t{values[i] - zero_point} * weights[i];
  return sum;
}

struct Multipliers {
  explicit Multipliers(const Node& node)
      : to_state(multiplier_of(scale_of(node.input(0)) * scale_of(node.input(kFeatureWeights)) /
                               scale_of(node.input(kState)))),
        to_output(multiplier_of(scale_of(node.input(kState)) * scale_of(node.input(kTimeWeights)) /
                                scale_of(node.output()))) {}

  Multiplier to_state;
  Multiplier to_output;
};

template <typename State>
Eval integer_eval(const Node& node, const Sizes& sizes, const ActivationRange& range,
                  Rounding rounding) {
  const Tensor& input = node.input(0);
  const Tensor& kept = node.input(kState);
  const auto [to_state, to_output] = Multipliers(node);
  return [=, input_zero = zero_point_of(input), state_zero = zero_point_of(kept),
          output_zero = zero_point_of(node.output())](const Operands& operands) {
    const auto steps = [&](int64_t sum, Multiplier multiplier) -> int64_t {
      return rescale(saturate_to_int32(sum), multiplier, rounding);
    };
    auto* state = operands.state<State>(kState);
    const auto* bias = operands.input<int32_t>(kBias);
    age(sizes, sizeof(State), operands);
    for (size_t row = 0; row < sizes.batch; ++row) {
      for (size_t filter = 0; filter < sizes.filters; ++filter) {
        const int64_t sum = integer_dot(
            operands.input<int8_t>(0) + row * sizes.depth, input_zero,
            operands.input<int8_t>(kFeatureWeights) + filter * sizes.depth, sizes.depth);
        state[sizes.newest(row, filter)] = saturate<State>(steps(sum, to_state) + state_zero);
      }
    }
    const size_t terms = sizes.terms();
    for (size_t i = 0; i < sizes.batch * sizes.units; ++i) {
      const size_t unit = i % sizes.units;
      const int64_t sum = integer_dot(state + i * terms, state_zero,
                                      operands.input<State>(kTimeWeights) + unit * terms, terms) +
                          (bias == nullptr ? 0 : bias[unit]);
      operands.output<int8_t>()[i] =
          clamp_output<int8_t>(steps(sum, to_output) + output_zero, range);
    }
    return EvalStatus{};
  };
}

Result<Sizes> check_operands(const Node& node, int32_t rank) {
  using enum DataType;
  LITECHECK_TRY(check_state_operands(node, kOperands));
  const Tensor& input = node.input(0);
  const Tensor& time_weights = node.input(kTimeWeights);
  const Tensor& state = node.input(kState);
  LITECHECK_REQUIRE(input.rank() == 2 && time_weights.rank() == 2 && state.rank() == 2,
                    "the input, the time weights and the state must be matrices");
  const int32_t filters = time_weights.shape[0];
  LITECHECK_REQUIRE(rank > 0 && filters % rank == 0, "a rank of {} does not divide {} filters",
                    rank, filters);
  const bool is_integer = input.type == INT8;
  const DataType type = time_weights.type;
  LITECHECK_REQUIRE(type == INT8 || (is_integer ? type == INT16 : type == FLOAT32 || type == UINT8),
                    "{} time weights are not supported", type_name(type));
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_plain_weights(time_weights, type, time_weights.shape));
  LITECHECK_TRY(check_plain_weights(node.input(kFeatureWeights), is_integer ? INT8 : type,
                                    {filters, input.shape[1]}));
  if (node.has_input(kBias))
    LITECHECK_TRY(
        check_vector_bias(node.input(kBias), is_integer ? INT32 : FLOAT32, filters / rank));
  LITECHECK_TRY(check_activation_of(state, is_integer ? type : FLOAT32));
  LITECHECK_REQUIRE(
      state.shape[0] == input.shape[0] && state.shape[1] == element_count(time_weights.shape),
      "the state's shape is {}", shape_text(state.shape));
  LITECHECK_TRY(check_activation_of(node.output(), input.type));
  LITECHECK_TRY(check_shape(node.output(), {input.shape[0], filters / rank}));
  return Sizes{.batch = static_cast<size_t>(input.shape[0]),
               .depth = static_cast<size_t>(input.shape[1]),
               .filters = static_cast<size_t>(filters),
               .memory = static_cast<size_t>(time_weights.shape[1]),
               .units = static_cast<size_t>(filters / rank)};
}

Result<Eval> prepare_svdf(const Node& node, Rounding rounding) {
  const auto options = node.options_or_defaults<schema::SVDFOptionsT>();
  const Result<Sizes> sizes = check_operands(node, options.rank);
  LITECHECK_TRY(sizes);
  const Result<ActivationRange> range =
      activation_range(options.fused_activation_function, node.output());
  LITECHECK_TRY(range);
  const DataType state = node.input(kState).type;
  if (state == DataType::FLOAT32) return float_eval(node, *sizes, *range);
  return state == DataType::INT8 ? integer_eval<int8_t>(node, *sizes, *range, rounding)
                                 : integer_eval<int16_t>(node, *sizes, *range, rounding);
}

Result<Plan> plan_svdf(const Node& node, Rounding rounding) {
  LITECHECK_TRY(prepare_svdf(node, rounding));
  const auto options = node.options_or_defaults<schema::SVDFOptionsT>();
  const Tensor& time_weights = node.input(kTimeWeights);
  const Multipliers multipliers(node);
  Params params = params_of(node.code(), node.input(0), &node.input(kFeatureWeights),
                            node.optional_input(kBias), node.output());
  params.clamp = activation_range(options.fused_activation_function, node.output()).value();
  params.rows = params.input.shape[0];
  params.depth = params.input_channels = params.input.shape[1];
  params.output_channels = params.output.shape[1];
  params.multiplier = multipliers.to_output;
  params.svdf = {.rank = options.rank,
                 .memory = time_weights.shape[1],
                 .state = tensor_of(&node.input(kState)),
                 .time_scale = tensor_of(&time_weights).scale,
                 .feature_multiplier = multipliers.to_state};
  return Plan{.params = params,
              .bindings = {{slot::kInput, 0},
                           {slot::kSecond, kFeatureWeights},
                           {slot::kBias, kBias},
                           {slot::kState, kState},
                           {slot::kTimeWeights, kTimeWeights}}};
}

}  // namespace

std::vector<Kernel> rows() { return {{OpCode::SVDF, kOperands, kTypes, prepare_svdf, plan_svdf}}; }

}  // namespace litecheck::kernels::svdf_ops
