#include "kernels/interpreter.h"
#include "kernels/sets/kernel_sets.h"
#include "model/weight_form.h"
#include "property/property.h"

// Relations between two runs of the kernels. They need no oracle, so they hold bit for bit.
namespace litecheck::property {
namespace {

Subgraph any_model(OpCode op) {
  RapidChoices choices;
  const std::vector<DataType> types = cases::find_op(op)->types().list();
  const DataType type = types[choices.below(static_cast<uint32_t>(types.size()))];
  oracle::Trial trial = cases::draw_trial(choices, op, type, oracle::TierSet::judged());
  RC_PRE(oracle::has_one_answer(trial.expectation.tier));
  return std::move(trial.graph);
}

// As numbers, so that 0 equals -0.
std::vector<double> first_output(const Subgraph& graph, const kernels::KernelSet& set) {
  return to_doubles(graph.tensor(graph.outputs[0]).type,
                    kernels::run_graph(graph, {&set}).value()[0]);
}

TEST(Relation, BatchesAreIndependent) {
  for_all(200, [] {
    const Subgraph graph =
        any_model(*rc::gen::element(OpCode::DEPTHWISE_CONV_2D, OpCode::AVERAGE_POOL_2D,
                                    OpCode::MAX_POOL_2D, OpCode::L2_POOL_2D));
    const auto batches = static_cast<size_t>(graph.tensors.front().shape[0]);
    RC_PRE(batches > 1U);
    const ByteSpan input = graph.tensors.front().data.bytes();
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      std::vector<double> one_by_one;
      for (size_t batch = 0; batch < batches; ++batch) {
        Subgraph single = graph;
        single.tensors.front().shape[0] = single.tensors.back().shape[0] = 1;
        const size_t size = input.size() / batches;
        single.tensors.front().data = Buffer::copy_of(input.subspan(batch * size, size));
        std::ranges::copy(first_output(single, set), std::back_inserter(one_by_one));
      }
      RC_ASSERT(one_by_one == first_output(graph, set));
    }
  });
}

// The same layer with a dilation of 1, and zeros between the filter's taps.
Subgraph undilated(Subgraph graph) {
  schema::DepthwiseConv2DOptionsT& options = *graph.operators[0].options.AsDepthwiseConv2DOptions();
  Tensor& filter = graph.tensors[1];
  filter = unpacked(filter);
  const std::vector<double> taps = to_doubles(filter.type, filter.data);
  const Shape old = filter.shape;
  filter.shape[1] = (old[1] - 1) * options.dilation_h_factor + 1;
  filter.shape[2] = (old[2] - 1) * options.dilation_w_factor + 1;
  std::vector<double> spread(filter.count(), static_cast<double>(filter.zero_point()));
  for (ptrdiff_t y = 0; y < old[1]; ++y) {
    for (ptrdiff_t x = 0; x < old[2]; ++x) {
      const ptrdiff_t cell =
          y * options.dilation_h_factor * filter.shape[2] + x * options.dilation_w_factor;
      std::copy_n(taps.begin() + (y * old[2] + x) * old[3], old[3], spread.begin() + cell * old[3]);
    }
  }
  filter.data = from_doubles(filter.type, spread);
  options.dilation_h_factor = options.dilation_w_factor = 1;
  return graph;
}

TEST(Relation, ADilatedFilterEqualsOneFilledWithZeros) {
  for_all(200, [] {
    const Subgraph graph = any_model(OpCode::DEPTHWISE_CONV_2D);
    const Subgraph plain = undilated(graph);
    RC_PRE(plain.tensors[1].shape != graph.tensors[1].shape);
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      RC_ASSERT(first_output(plain, set) == first_output(graph, set));
    }
  });
}

TEST(Relation, SplitUndoesConcatenation) {
  for_all(200, [] {
    // A drawn SPLIT supplies equal parts. They are joined, and split again in the same model.
    Subgraph graph = any_model(OpCode::SPLIT);
    graph.tensors[0].is_constant = true;
    std::erase(graph.inputs, 0);
    const std::vector<Buffer> parts = kernels::run_graph(graph).value();
    Operator join{.code = OpCode::CONCATENATION, .outputs = {1}};
    join.options.Set(schema::ConcatenationOptionsT{.axis = graph.tensors[0].data.as<int32_t>()[0]});
    const Tensor part = graph.tensors.back();
    for (const Buffer& data : parts) {
      join.inputs.push_back(static_cast<int32_t>(graph.tensors.size()));
      graph.tensors.emplace_back(part).data = data;
    }
    const Buffer whole = std::exchange(graph.tensors[1].data, {});
    graph.inputs = join.inputs;
    graph.outputs.push_back(1);
    graph.operators.insert(graph.operators.begin(), join);
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      const std::vector<Buffer> outputs = kernels::run_graph(graph, {&set}).value();
      RC_ASSERT(std::ranges::equal(std::span(outputs).first(parts.size()), parts));
      RC_ASSERT(outputs.back() == whole);
    }
  });
}

}  // namespace
}  // namespace litecheck::property
