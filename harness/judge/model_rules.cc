#include "harness/judge/model_rules.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "model/sparse.h"
#include "model/text.h"
#include "oracle/rule.h"

namespace litecheck::harness {
namespace {

// Converters round the product of two scales to float32; anything near that is the same scale.
constexpr double kScaleTolerance = 1e-3;

class RuleChecker {
 public:
  RuleChecker(const Subgraph& graph, size_t layer, std::vector<RuleWarning>& warnings)
      : graph_(graph), node_(graph, layer), layer_(layer), warnings_(warnings) {}

  void check(const oracle::Rule& rule) {
    const Tensor* input = node_.optional_input(rule.operands.data_index());
    if (input == nullptr || node_.output_count() == 0) return;
    if (!holds_codes(input->type) || !input->is_quantized()) return;
    const auto with_role = [&](Role role) {
      return node_.optional_input(rule.operands.find(role).value_or(node_.input_count()));
    };
    const Tensor* weights = with_role(Role::kWeights);
    // An op with state has several sets of weights, and its bias need not go with the first.
    if (weights != nullptr && holds_codes(weights->type) && !rule.operands.find(Role::kState))
      check_weighted(*input, *weights, with_role(Role::kBias), rule.traits.channel_axis);
    if (rule.traits.shares_quantization) check_shared(*input);
  }

 private:
  void warn(const Tensor& tensor, std::string text) {
    const std::string name = tensor.name.empty()
                                 ? std::format("tensor {}", &tensor - graph_.tensors.data())
                                 : tensor.name;
    warnings_.push_back({layer_, printable_line(name), std::move(text)});
  }

  void check_shared(const Tensor& input) {
    const Operator& op = graph_.operators[layer_];
    for (const std::vector<int32_t>* list : {&op.inputs, &op.outputs}) {
      for (const int32_t index : *list) {
        if (index == kAbsent) continue;
        const Tensor& other = graph_.tensor(index);
        if (other.type != input.type ||
            (other.scale() == input.scale() && other.zero_point() == input.zero_point()))
          continue;
        if (op.code == OpCode::CONCATENATION && input.type == DataType::UINT8) continue;
        warn(other,
             std::format("scale {} and zero point {} must be shared with the first input, which "
                         "has {} and {}",
                         other.scale(), other.zero_point(), input.scale(), input.zero_point()));
      }
    }
  }

  void check_weighted(const Tensor& input, const Tensor& weights, const Tensor* bias,
                      int32_t channel_axis) {
    const Quantization& quantization = weights.quantization;
    if (quantization.scales.empty() || weights.rank() <= channel_axis || weights.count() == 0)
      return;
    const auto channels = static_cast<size_t>(weights.shape[static_cast<size_t>(channel_axis)]);
    const bool has_right_axis =
        quantization.scales.size() == 1 ||
        (quantization.axis == channel_axis && quantization.scales.size() == channels);
    if (!has_right_axis) {
      warn(weights,
           std::format(
               "it has {} scales along axis {}, where the {} output channels lie along axis {}",
               quantization.scales.size(), quantization.axis, channels, channel_axis));
    }
    if (weights.type == DataType::INT8) {
      if (std::ranges::any_of(quantization.zero_points, [](int64_t one) { return one != 0; }))
        warn(weights, "the zero point of int8 weights is not 0");
      const auto lowest = std::ranges::count(weights.data.as<int8_t>(), INT8_MIN);
      if (lowest > 0)
        warn(weights, std::format("{} weights are -128; the range is -127..127", lowest));
    }

    if (bias != nullptr && (!is_numeric(bias->type) || bias->count() != channels)) return;
    if (bias != nullptr && has_right_axis) check_bias_scales(input, weights, *bias);
    if (weights.is_constant && weights.sparsity.empty())
      check_headroom(input, weights, bias, channels, channel_axis == 0);
  }

  void check_bias_scales(const Tensor& input, const Tensor& weights, const Tensor& bias) {
    const std::vector<float>& stored = bias.quantization.scales;
    const std::vector<float>& scales = weights.quantization.scales;
    if (stored.empty()) return warn(bias, "the bias has no scale");
    for (size_t i = 0; i < std::max(stored.size(), scales.size()); ++i) {
      const double due = double{input.scale()} * scales[i % scales.size()];
      if (std::abs(stored[i % stored.size()] - due) <= kScaleTolerance * due) continue;
      return warn(bias, std::format("the bias scale of channel {} is {}, but kernels use the "
                                    "input's times the weights', {:.7g}",
                                    i, stored[i % stored.size()], due));
    }
  }

  // The worst input for a channel is at the far end of its range under every weight.
  void check_headroom(const Tensor& input, const Tensor& weights, const Tensor* bias,
                      size_t channels, bool channel_is_first) {
    const auto [min, max] = code_range(input.type);
    const auto zero = static_cast<double>(input.zero_point());
    const double reach = std::max(max - zero, zero - min);
    // A bias in another file has no values.
    const bool has_bias = bias != nullptr && bias->is_constant && !bias->data.empty();
    std::vector<double> worst =
        has_bias ? to_doubles(bias->type, densified(*bias).data) : std::vector<double>(channels);
    for (double& value : worst) value = std::abs(value);
    const auto origin = static_cast<double>(weights.zero_point());
    with_type(weights.type, [&]<typename T>(T) {
      const std::span<const T> values = weights.data.as<T>();
      const size_t run = channel_is_first ? values.size() / channels : 1;
      for (size_t i = 0; run > 0 && i < values.size() / run; ++i) {
        const auto steps = values.subspan(i * run, run) | std::views::transform([&](T code) {
                             return std::abs(static_cast<double>(code) - origin);
                           });
        worst[i % channels] += reach * std::reduce(steps.begin(), steps.end());
      }
    });
    const bool is_wide =
        input.type == DataType::INT16 && (bias == nullptr || bias->type == DataType::INT64);
    const auto largest = std::ranges::max_element(worst);
    if (*largest < (is_wide ? 0x1p47 : 0x1p31)) return;
    warn(weights,
         std::format(
             "the accumulator of channel {} has no headroom: it can reach {:.4g}, past {} bits",
             largest - worst.begin(), *largest, is_wide ? 48 : 32));
  }

  const Subgraph& graph_;
  Node node_;
  size_t layer_;
  std::vector<RuleWarning>& warnings_;
};

}  // namespace

void check_rules(const Subgraph& graph, size_t layer, std::vector<RuleWarning>& warnings) {
  const OpCode code = graph.operators[layer].code;
  if (const oracle::Rule* rule = oracle::find_rule(code))
    RuleChecker(graph, layer, warnings).check(*rule);
}

}  // namespace litecheck::harness
