#include <cmath>

#include "cases/spec/pair_spec.h"
#include "cases/spec/shape_spec.h"

// The ops that combine two broadcast operands element by element.
namespace litecheck::cases::binary_ops {
namespace {

using enum DataType;

// One tensor is both operands, as in the x * x of a norm.
constexpr Parameter kSameOperand = flag_parameter("same_operand");

// What every element of the constant operand stands for. Runtimes rewrite x + 0, x * 1 and their
// like into something cheaper.
constexpr std::array<std::string_view, 4> kConstantLabels{"any", "zero", "one", "minus_one"};
constexpr std::array kConstantValues{0.0F, 1.0F, -1.0F};  // For the labels after the first.
constexpr Parameter kConstantValue = choice_parameter("constant_value", kConstantLabels);

// The option of int16 sums that lets a runtime shift instead, if all three scales allow it.
constexpr Parameter kPotScaleInt16 = flag_parameter("pot_scale_int16");
// Whether all three are powers of two, or have exponents within 0.001 of whole numbers.
constexpr std::array<std::string_view, 3> kPotLabels{"no", "exact", "near"};
constexpr Parameter kPotScales = choice_parameter("pot_scales", kPotLabels, Use::kDerived);

// An int16 MUL has one more form: from scales of 2^-15 to 8 bits at 2^-7, as in an LSTM's cell.
constexpr std::array kProductTypes{INT16, INT8, UINT8};
constexpr std::array<std::string_view, 3> kProductLabels{"int16", "int8", "uint8"};
constexpr Parameter kProductType = choice_parameter("output_type", kProductLabels);

// What sets one op of the family apart.
struct Binary {
  // The output scale at which the multiplier is 1. Null where one quantization serves throughout.
  double (*unit_scale)(double left, double right) = nullptr;
  void (*draw_output)(Choices& choices, Spec& spec) = draw_output_quantization;
  // Null for an op without options, and so without a fused activation.
  void (*set_options)(const Spec& spec, Operator& op) = nullptr;
  // Full-range integer operands would nearly always overflow a sum or a product.
  Content integer_content = Content::kActivation;
  bool divides = false;
  // For the other ops the result would be a constant or a copy.
  bool may_have_same_operand = false;
  // The right operand's type where the left one is int16.
  DataType beside_int16 = INT16;

  [[nodiscard]] Side quantized_as(Side side) const {
    return unit_scale == nullptr ? Side::kLeft : side;
  }
};

template <typename Options>
void set_options(const Spec& spec, Operator& op) {
  Options options;
  options.fused_activation_function = activation_of(spec);
  if constexpr (requires { options.pot_scale_int16; })
    options.pot_scale_int16 = spec.flag(kPotScaleInt16);
  op.options.Set(std::move(options));
}

double larger(double left, double right) { return std::max(left, right); }

constexpr Binary kAdd{.unit_scale = larger,
                      .draw_output = draw_output_of_sum,
                      .set_options = set_options<schema::AddOptionsT>,
                      .integer_content = Content::kAddend,
                      .may_have_same_operand = true};
constexpr Binary kSub{.unit_scale = larger,
                      .draw_output = draw_output_of_sum,
                      .set_options = set_options<schema::SubOptionsT>,
                      .integer_content = Content::kAddend};
constexpr Binary kMul{.unit_scale = [](double left, double right) { return left * right; },
                      .set_options = set_options<schema::MulOptionsT>,
                      .integer_content = Content::kFactor,
                      .may_have_same_operand = true};
constexpr Binary kDiv{.unit_scale = [](double left, double right) { return left / right; },
                      .set_options = set_options<schema::DivOptionsT>,
                      .divides = true};
constexpr Binary kChoice{.draw_output = [](Choices&, Spec&) {}};
constexpr Binary kPrelu{.unit_scale = [](double left, double) { return left; },
                        .beside_int16 = INT8};
constexpr Binary kSquaredDifference{
    .unit_scale = [](double left,
                     double right) { return larger(left, right) * larger(left, right); },
    .integer_content = Content::kFactor};

double scale_knob(const Spec& spec, Side side) { return spec.get(quantization_knobs(side).scale); }

// As a converter would calibrate the one value, or on a grid that holds it exactly.
void draw_constant_quantization(Choices& choices, float value, const QuantizationKnobs& knobs,
                                Spec& spec) {
  const auto [min, max] = code_range(spec.type());
  const bool is_calibrated = spec.type() != INT16 && choices.percent(60);
  spec.set(knobs.scale, is_calibrated ? 1.0F / 255 : std::ldexp(1.0F, -choices.between(0, 6)));
  spec.set(knobs.zero_point, !is_calibrated ? (min + max + 1) / 2 : value > 0 ? min : max);
}

void draw_neutral_constant(const Binary& op, Choices& choices, Spec& spec) {
  const Side side = choices.percent(35) ? Side::kLeft : Side::kRight;
  draw_lone_constant(choices, side, spec);
  const int32_t index = choices.between(op.divides && side == Side::kRight ? 1 : 0, 2);
  spec.set(kConstantValue, index + 1);
  if (!spec.is_quantized()) return;
  if (const float value = kConstantValues[static_cast<size_t>(index)]; value != 0)
    draw_constant_quantization(choices, value, quantization_knobs(op.quantized_as(side)), spec);
  if (op.unit_scale == nullptr || choices.percent(40)) return;
  // With the other operand's quantization too, the op may change nothing at all.
  const QuantizationKnobs& other =
      quantization_knobs(side == Side::kLeft ? Side::kRight : Side::kLeft);
  spec.set(kMultiplier,
           op.unit_scale(scale_knob(spec, Side::kLeft), scale_knob(spec, Side::kRight)) /
               spec.get(other.scale));
  spec.set(kOutputZeroPoint, spec.get(other.zero_point));
}

template <const Binary& kOp>
void draw_binary(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_pair(choices, spec);
  if (kOp.may_have_same_operand) spec.set(kSameOperand, choices.percent(3));
  if (kOp.set_options != nullptr) draw_activation(choices, spec);
  kOp.draw_output(choices, spec);
  if (choices.option(6, 0)) draw_neutral_constant(kOp, choices, spec);
}

void add_operand(const Binary& op, const Spec& spec, Side side, Layout& layout) {
  Tensor operand = make_operand(spec, side, op.quantized_as(side));
  Content content =
      spec.type() == INT32 || spec.type() == INT64 ? op.integer_content : Content::kActivation;
  if (side == Side::kRight && op.divides) content = Content::kDivisor;
  if (side == Side::kRight && operand.type == INT16) operand.type = op.beside_int16;
  if (spec.flag(kSameOperand)) operand.is_constant = false;
  if (operand.is_constant && spec.flag(kConstantValue)) {
    const double value = kConstantValues[static_cast<size_t>(spec.whole(kConstantValue) - 1)];
    const double code =
        std::round(value / operand.scale()) + static_cast<double>(operand.zero_point());
    operand.data = from_doubles(operand.type, std::vector(operand.count(), code));
    content = Content::kFixed;
  }
  layout.add_input(content, std::move(operand));
}

template <const Binary& kOp>
Layout lay_out_binary(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  if (kOp.set_options != nullptr) kOp.set_options(spec, layout.op);
  add_operand(kOp, spec, Side::kLeft, layout);
  spec.flag(kSameOperand) ? layout.add_operand(0) : add_operand(kOp, spec, Side::kRight, layout);
  const Tensor& left = layout.inputs.front();
  if (kOp.unit_scale == nullptr) {
    layout.outputs.push_back({.type = left.type, .quantization = left.quantization});
  } else {
    add_rescaled_output(spec, kOp.unit_scale(left.scale(), layout.inputs.back().scale()),
                        activation_of(spec), layout);
  }
  return layout;
}

// An index into kConstantLabels.
size_t constant_value_of(const Tensor& operand) {
  if (!operand.is_constant || operand.data.empty()) return 0;
  return with_type(operand.type, [&]<typename T>(T) -> size_t {
    const auto codes = operand.data.as<T>();
    if (std::ranges::adjacent_find(codes, std::not_equal_to{}) != codes.end()) return 0;
    const float value =
        (static_cast<float>(codes[0]) - static_cast<float>(operand.zero_point())) * operand.scale();
    const auto found = std::ranges::find(kConstantValues, value);
    return found == kConstantValues.end()
               ? 0
               : static_cast<size_t>(found - kConstantValues.begin()) + 1;
  });
}

template <const Binary& kOp>
void describe_binary(const Node& node, Spec& spec) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  if (kOp.set_options != nullptr) spec.set(kActivation, node.arithmetic_activation());
  if (kOp.may_have_same_operand) spec.set(kSameOperand, &left == &right);
  describe_pair(node, left.shape, right.shape, node.output().shape, spec);
  spec.set(kConstantValue, constant_value_of(right.is_constant ? right : left));
  if (kOp.unit_scale != nullptr)
    describe_output_quantization(node.output(), kOp.unit_scale(left.scale(), right.scale()), spec);
}

// LiteRT shifts only if the coarser operand has the output's exponent, and refuses other powers.
void draw_pot_scales(Choices& choices, Spec& spec) {
  const bool is_exact = choices.percent(50);
  const auto near = [&](int32_t exponent) {
    // The last is just too far to pass for a power of two.
    const double miss =
        is_exact ? 0 : choices.pick({0.0, 0x1p-11, -0x1p-11, 0x1p-11, -0x1p-11, 0x1p-10});
    return std::ldexp(1 + miss, exponent);
  };
  const int32_t exponent = std::ilogb(scale_knob(spec, Side::kLeft));
  double coarse = near(exponent);
  double fine =
      near(exponent - (choices.percent(10) ? choices.between(9, 15) : choices.between(0, 8)));
  spec.set(kMultiplier, larger(coarse, fine) / near(exponent));
  if (!spec.flag(kSameOperand) && choices.percent(50)) std::swap(coarse, fine);
  spec.set(quantization_knobs(Side::kLeft).scale, coarse);
  spec.set(quantization_knobs(Side::kRight).scale, fine);
}

template <const Binary& kOp>
void draw_sum(Choices& choices, Spec& spec) {
  draw_binary<kOp>(choices, spec);
  if (spec.type() != INT16 || !choices.percent(12)) return;
  spec.set(kPotScaleInt16, true);
  if (choices.percent(70)) return draw_pot_scales(choices, spec);
  // The option is true by default, so it comes with other scales too.
  const double mantissa = 1.25 + choices.below(1U << 16) * 0x1p-17;
  spec.set(quantization_knobs(Side::kLeft).scale,
           std::ldexp(mantissa, std::ilogb(scale_knob(spec, Side::kLeft))));
}

template <const Binary& kOp, typename Options>
void describe_sum(const Node& node, Spec& spec) {
  describe_binary<kOp>(node, spec);
  if (spec.type() != INT16) return;
  spec.set(kPotScaleInt16, node.options_or_defaults<Options>().pot_scale_int16);
  double miss = 0;
  for (const Tensor* tensor : {&node.input(0), &node.input(1), &node.output()})
    miss = std::max(miss, std::abs(std::remainder(std::log2(double{tensor->scale()}), 1)));
  spec.set(kPotScales, miss == 0 ? 1 : miss < 1e-3 ? 2 : 0);
}

void draw_mul(Choices& choices, Spec& spec) {
  draw_binary<kMul>(choices, spec);
  if (spec.type() != INT16 || !choices.percent(6)) return;
  // An LSTM's cell does not broadcast.
  if (make_operand(spec, Side::kLeft, Side::kLeft).shape ==
      make_operand(spec, Side::kRight, Side::kRight).shape)
    spec.set(kProductType, choices.between(1, 2));
}

Layout lay_out_mul(const Spec& spec) {
  if (!spec.flag(kProductType)) return lay_out_binary<kMul>(spec);
  Spec fixed = spec;
  for (const Side side : {Side::kLeft, Side::kRight})
    fixed.set(quantization_knobs(side).scale, 0x1p-15);
  Layout layout = lay_out_binary<kMul>(fixed);
  const DataType type = kProductTypes[static_cast<size_t>(spec.whole(kProductType))];
  layout.outputs = {
      {.type = type,
       .quantization = Quantization::per_tensor(0x1p-7F, code_range(type).min + 128)}};
  layout.unit_scale = 0;  // There is nothing to fit.
  return layout;
}

void describe_mul(const Node& node, Spec& spec) {
  describe_binary<kMul>(node, spec);
  if (spec.type() == INT16)
    spec.set(kProductType,
             std::ranges::find(kProductTypes, node.output().type) - kProductTypes.begin());
}

bool broadcasts_past_four_axes(const Node& node) {
  return node.input(0).shape != node.input(1).shape &&
         std::max(node.input(0).rank(), node.input(1).rank()) > 4;
}

// An int16 sum whose scales may be any. With no options table they must be powers of two.
template <typename Options>
bool has_free_int16_scales(const Node& node) {
  return node.input(0).type == INT16 && !node.options_or_defaults<Options>().pot_scale_int16;
}

int32_t add_version(const Node& node) {
  if (node.input(0).type == INT64) return 4;
  return has_free_int16_scales<schema::AddOptionsT>(node) ? 3 : version_by_type<2>(node);
}

int32_t sub_version(const Node& node) {
  if (has_free_int16_scales<schema::SubOptionsT>(node)) return 5;
  if (node.input(0).type == INT64) return 4;
  return broadcasts_past_four_axes(node) ? 3 : version_by_type<2>(node);
}

int32_t mul_version(const Node& node) {
  const Tensor& left = node.input(0);
  if (left.type == INT64) return 5;
  if (left.type == INT16) return 4;
  const bool scales_up =
      left.is_quantized() && left.scale() * node.input(1).scale() / node.output().scale() >= 1;
  return scales_up ? 3 : version_by_type<2>(node);
}

int32_t div_version(const Node& node) { return broadcasts_past_four_axes(node) ? 2 : 1; }

int32_t choice_version(const Node& node) {
  if (node.input(0).type == INT16) return 4;
  return broadcasts_past_four_axes(node) ? 3 : version_by_type<2>(node);
}

template <const Binary& kOp>
OpCases row(OpCode code, int32_t (*version)(const Node& node)) {
  return {code, draw_binary<kOp>, lay_out_binary<kOp>, describe_binary<kOp>, version};
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::ADD, draw_sum<kAdd>, lay_out_binary<kAdd>, describe_sum<kAdd, schema::AddOptionsT>,
       add_version},
      {OpCode::SUB, draw_sum<kSub>, lay_out_binary<kSub>, describe_sum<kSub, schema::SubOptionsT>,
       sub_version},
      {OpCode::MUL, draw_mul, lay_out_mul, describe_mul, mul_version},
      row<kDiv>(OpCode::DIV, div_version),
      row<kChoice>(OpCode::MINIMUM, choice_version),
      row<kChoice>(OpCode::MAXIMUM, choice_version),
      row<kPrelu>(OpCode::PRELU, first_version),
      row<kSquaredDifference>(OpCode::SQUARED_DIFFERENCE, version_by_type<2>),
  };
}

}  // namespace litecheck::cases::binary_ops
