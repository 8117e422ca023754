#include <algorithm>
#include <bit>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// RFFT2D, COMPLEX_ABS, REAL and IMAG. The shape's parameters are the input's.
namespace litecheck::cases::spectrum_ops {
namespace {

// A layout rounds these down to a power of two.
constexpr Parameter kFftHeight = in_family("fft_length", count_parameter("fft_height"));
constexpr Parameter kFftWidth = in_family("fft_length", count_parameter("fft_width"));
// Whether the input is longer, or shorter, than the transform along either axis.
constexpr Parameter kCropsInput = flag_parameter("crops_input", Use::kDerived);
constexpr Parameter kPadsInput = flag_parameter("pads_input", Use::kDerived);

// Mostly the length itself, as for a frame of audio.
int32_t draw_input_extent(Choices& choices, int32_t length) {
  if (!choices.option(35, 65)) return length;
  return choices.percent(60) ? choices.between(1, length) : length + choices.between(1, 5);
}

void draw_rfft2d(Choices& choices, Spec& spec) {
  // Libraries have code of their own for each short length, and for odd and even numbers of stages.
  // A converter writes a one-dimensional transform as one of height 1.
  const bool is_huge = choices.theme() == Theme::kHuge;
  const int32_t height_bits = is_huge ? 8 : choices.option(55, 70) ? choices.between(1, 5) : 0;
  const int32_t width_bits = is_huge ? 8 : choices.between(0, 10 - height_bits);
  spec.set(kFftHeight, 1 << height_bits);
  spec.set(kFftWidth, 1 << width_bits);
  spec.set(kExtents[0], draw_input_extent(choices, 1 << width_bits));
  spec.set(kExtents[1], draw_input_extent(choices, 1 << height_bits));
  const int32_t rank = is_huge ? 3 : choices.pick({2, 3, 3, 3, 4, 5});
  spec.set(kRank, rank);
  const int32_t most_slices = height_bits + width_bits > 7 ? 2 : 3;
  for (size_t axis = 2; axis < static_cast<size_t>(rank); ++axis)
    spec.set(kExtents[axis], is_huge ? 2 : choices.between(1, most_slices));
}

// The bound grows with the sum of the inputs' magnitudes. One impulse makes every result as large
// as that sum, so that a root of unity that is a little off shows.
void draw_impulses(Subgraph& graph, Random& random) {
  Tensor& input = graph.tensors.front();
  if (input.count() == 0 || random.below(4) != 0) return;
  const auto width = static_cast<size_t>(input.shape.back());
  const size_t slice = width * static_cast<size_t>(input.shape.end()[-2]);
  std::vector<float> values(input.count());
  for (size_t start = 0; start < values.size(); start += slice) {
    const size_t place = start + random.below(slice);
    values[place] = input.data.as<float>()[place];
  }
  input.data = Buffer::copy_of(values);
}

Layout lay_out_rfft2d(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  Shape shape = shape_of(spec);
  while (shape.size() < 2) shape.insert(shape.begin(), 1);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape));
  const auto length = [&](const Parameter& knob) {
    return static_cast<double>(std::bit_floor(static_cast<uint32_t>(spec.whole(knob))));
  };
  add_indices(layout, {2}, {length(kFftHeight), length(kFftWidth)});
  layout.outputs = {{.type = DataType::COMPLEX64}};
  layout.draw_data = draw_impulses;
  return layout;
}

void describe_rfft2d(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const std::span<const int32_t> lengths = node.input(1).data.as<int32_t>();
  const std::span<const int32_t> extents = std::span(node.input(0).shape).last(2);
  spec.set(kFftHeight, lengths[0]);
  spec.set(kFftWidth, lengths[1]);
  spec.set(kCropsInput, extents[0] > lengths[0] || extents[1] > lengths[1]);
  spec.set(kPadsInput, extents[0] < lengths[0] || extents[1] < lengths[1]);
}

void draw_part(Choices& choices, Spec& spec) { draw_data_input(choices, 0, 900, spec); }

Layout lay_out_part(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  layout.outputs = {{.type = DataType::FLOAT32}};
  return layout;
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::RFFT2D, draw_rfft2d, lay_out_rfft2d, describe_rfft2d, first_version},
      {OpCode::COMPLEX_ABS, draw_part, lay_out_part, describe_data_input, first_version},
      {OpCode::REAL, draw_part, lay_out_part, describe_data_input, first_version},
      {OpCode::IMAG, draw_part, lay_out_part, describe_data_input, first_version},
  };
}

}  // namespace litecheck::cases::spectrum_ops
