#include "cases/spec/recurrent_spec.h"

#include <cmath>

#include "oracle/values.h"

namespace litecheck::cases::recurrent {

bool has_coded_weights(const Spec& spec) { return spec.type() != DataType::FLOAT32; }

Tensor make_data(const Spec& spec, const QuantizationKnobs& knobs, Shape shape) {
  Tensor tensor = make_tensor(spec, knobs, std::move(shape));
  if (!spec.is_quantized()) tensor.type = DataType::FLOAT32;
  return tensor;
}

Tensor make_symmetric(DataType type, Shape shape, double scale) {
  Tensor tensor{.type = type, .shape = std::move(shape)};
  if (!is_float(type)) tensor.quantization = Quantization::per_tensor(static_cast<float>(scale), 0);
  return tensor;
}

void add_weights(Layout& layout, DataType type, Shape shape, double scale) {
  layout.add_input(Content::kWeights, make_symmetric(type, std::move(shape), scale));
  layout.inputs.back().is_constant = true;
}

// Content::kBias would take its scale from the first weights.
void add_bias(Layout& layout, DataType type, int32_t length, double scale) {
  layout.add_input(Content::kAddend, make_symmetric(type, {length}, scale));
  layout.inputs.back().is_constant = true;
}

void add_state(Layout& layout, Tensor state) {
  state.is_variable = true;
  layout.add_input(Content::kFixed, std::move(state));
}

double usual_input(const Spec& spec) {
  if (!spec.is_quantized()) return kFloatReach / 2;
  return spec.get(kInput.scale) * (spec.type() == DataType::INT16 ? 19'000 : 100);
}

void scale_to_reach(Tensor& tensor, double reach) {
  std::vector<double> values = to_doubles(tensor.type, tensor.data);
  const double largest = oracle::largest_magnitude(values);
  if (largest == 0) return;
  const double factor = reach / oracle::step_of(tensor) / largest;
  for (double& value : values) value *= factor;
  tensor.data = from_doubles(tensor.type, values);
}

void silence_a_vector(Tensor& input, Random& random) {
  const auto depth = static_cast<size_t>(input.shape.back());
  const size_t vectors = input.count() / depth;
  if (vectors < 2 || random.below(6) != 0) return;
  std::vector<double> values = to_doubles(input.type, input.data);
  std::ranges::fill(std::span(values).subspan(random.below(vectors) * depth, depth),
                    oracle::origin_of(input));
  input.data = from_doubles(input.type, values);
}

}  // namespace litecheck::cases::recurrent
