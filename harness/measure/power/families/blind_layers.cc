// Ranking, spectra, recurrent ops, and narrow weights and floats.

#include <cmath>

#include "harness/measure/power/families/blind.h"
#include "model/detection_options.h"
#include "model/recurrent_operands.h"
#include "model/sparse.h"
#include "model/transpose_bias.h"
#include "model/weight_form.h"

namespace litecheck::harness::power {
namespace {

using enum OpCode;

// Rounds the input to one symmetric grid, and then computes in float32, so that nothing rounds it
// again.
void share_one_input_scale(Layer& l) {
  if (asks_for_asymmetric_inputs(only_node(l.graph))) return;
  double step = 0;
  for (const double x : l.values()) step = std::max(step, std::abs(x) / 127);
  if (step > 0) l.map(0, [step](double x, size_t) { return std::round(x / step) * step; });
  const Tensor codes = densified(l.in(1));
  const std::vector<float>& scales = codes.quantization.scales;
  Numbers weights = to_doubles(INT8, codes.data);
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] *= scales[i / scale_run(codes) % scales.size()];
  l.in(1) = {.shape = codes.shape, .is_constant = codes.is_constant};
  l.set(1, weights);
}

void forget_state(Layer& l) {
  Subgraph single = l.graph;
  single.later_feeds.clear();
  size_t place = single.outputs.size();
  for (const std::vector<Feed>& feeds : l.graph.later_feeds) {
    for (size_t i = 0; i < feeds.size(); ++i) single.tensor(single.inputs[i]).data = feeds[i].data;
    Layer fresh(single);
    for (const Buffer& output : fresh.run().outputs) l.run().outputs[place++] = output;
  }
}

constexpr BlindFault kFaults[]{
    {"B65", TOPK_V2, FLOAT32, "Orders floats as integers, so negative ones are reversed",
     [](Layer& l) {
       const Numbers all = l.values();
       l.map(0, [](double x, size_t) { return x < 0 ? 1 / x : x; });
       l.map_results([&, places = l.results(1)](double, size_t i) {
         const size_t row = i / static_cast<size_t>(l.out().shape.back());
         return Layer::element(all, row * l.row() + static_cast<size_t>(places[i]));
       });
     }},
    {"B66", NON_MAX_SUPPRESSION_V4, FLOAT32, "A box with flipped corners overlaps nothing",
     [](Layer& l) {
       l.map(0, [all = l.values()](double x, size_t i) {
         const auto box = std::span(all).subspan(i / 4 * 4, 4);
         return box[0] > box[2] || box[1] > box[3] ? 0 : x;
       });
     }},
    {"B67", NON_MAX_SUPPRESSION_V5, FLOAT32, "Keeps a score that equals the threshold",
     [](Layer& l) {
       l.map(4, [](double x, size_t) { return std::nextafter(static_cast<float>(x), -INFINITY); });
     }},
    {"B68", TFLite_Detection_PostProcess, FLOAT32, "Ignores `detections_per_class`",
     [](Layer& l) {
       DetectionOptions options = read_detection_options(l.op().custom_options.bytes()).value();
       options.detections_per_class.reset();
       l.op().custom_options = write_detection_options(options);
     }},
    {"B69", Convolution2DTransposeBias, FLOAT32, "Reads each stride for the other",
     [](Layer& l) {
       auto options = read_transpose_bias_options(l.op().custom_options.bytes()).value();
       std::swap(options.stride_h, options.stride_w);
       l.op().custom_options = write_transpose_bias_options(options);
     }},
    {"B70", RFFT2D, FLOAT32, "Steps through cropped rows by the transform's width",
     [](Layer& l) {
       const size_t width = l.row();
       const size_t slice = width * static_cast<size_t>(l.in().shape.end()[-2]);
       const size_t step = std::min(width, static_cast<size_t>(l.values(1)[1]));
       l.shuffle(
           0, [=](size_t i) { return i / slice * slice + i % slice / width * step + i % width; });
     }},
    {"B71", SVDF, FLOAT32, "Adds the bias once for each rank",
     [](Layer& l) {
       if (!only_node(l.graph).has_input(svdf::kBias)) return;
       const int32_t rank = l.options<schema::SVDFOptionsT>().rank;
       l.map(svdf::kBias, [rank](double x, size_t) { return x * rank; });
     }},
    {"B72", UNIDIRECTIONAL_SEQUENCE_LSTM, INT8, "Ignores `cell_clip`",
     [](Layer& l) { l.options<lstm::Options>().cell_clip = 0; }},
    {"B73", UNIDIRECTIONAL_SEQUENCE_LSTM, FLOAT32, "Starts each invocation from a fresh state",
     forget_state},
    {"B74", FULLY_CONNECTED, kHybrid, "Quantizes all rows with one scale", share_one_input_scale},
    {"B75", FULLY_CONNECTED, INT4, "Starts each row of weights on a whole byte",
     [](Layer& l) {
       const size_t depth = l.row(1);
       if (depth % 2 == 0) return;
       std::vector<int8_t> codes(std::from_range, unpacked(l.in(1)).data.as<int8_t>());
       for (size_t i = 0; i < codes.size(); ++i)
         codes[i] = i + i / depth < codes.size() ? codes[i + i / depth] : int8_t{0};
       l.in(1).data = pack_int4(codes);
     }},
    {"B76", DEQUANTIZE, FLOAT16, "Gives a denormal the leading 1 of a normal number",
     [](Layer& l) {
       l.map_results([](double y, size_t) {
         return y != 0 && std::abs(y) < 0x1p-14 ? y / 2 + std::copysign(0x1p-15, y) : y;
       });
     }},
};

}  // namespace

std::span<const BlindFault> blind_layer_faults() { return kFaults; }

}  // namespace litecheck::harness::power
