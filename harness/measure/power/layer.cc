#include "harness/measure/power/layer.h"

#include "kernels/interpreter.h"
#include "oracle/workload.h"

namespace litecheck::harness::power {

size_t Layer::row(size_t i) {
  return in(i).shape.empty() ? 1 : static_cast<size_t>(in(i).shape.back());
}

Numbers Layer::values(size_t i) { return to_doubles(in(i).type, in(i).data); }

Numbers Layer::stretched(size_t i) {
  const Numbers all = values(i);
  const Shape& from = in(i).shape;
  const Shape& to = out().shape;
  return mapped(Numbers(out().count()), [&](double, size_t index) {
    size_t place = 0;
    size_t stride = 1;
    for (size_t back = 1; back <= from.size(); ++back) {
      const auto extent = static_cast<size_t>(from[from.size() - back]);
      const auto whole = static_cast<size_t>(to[to.size() - back]);
      place += index % whole % extent * stride;
      index /= whole;
      stride *= extent;
    }
    return element(all, place);
  });
}

void Layer::set(size_t i, const Numbers& numbers) {
  in(i).data = from_doubles(in(i).type, numbers);
}

void Layer::narrow(size_t i) {
  std::vector<int64_t> integers = to_integers(in(i));
  for (int64_t& integer : integers) integer = static_cast<int32_t>(integer);
  in(i).data = Buffer::copy_of(integers);
}

Outcome& Layer::run() {
  if (outcome_) return *outcome_;
  const std::vector<Shape> declared = Outcome::done(graph, {}).shapes;
  oracle::shape_outputs(graph);
  Outcome outcome = kernels::outcome_of(graph);
  refuse_if(outcome.kind != Outcome::Kind::kDone, outcome.detail.c_str());
  for (size_t i = 0; i < declared.size(); ++i) {
    if (element_count(outcome.shapes[i]) == element_count(declared[i]))
      outcome.shapes[i] = declared[i];
  }
  return outcome_.emplace(std::move(outcome));
}

Buffer& Layer::result_bytes(size_t i) {
  return at(run().outputs,
            std::ranges::find(graph.outputs, op().outputs[i]) - graph.outputs.begin());
}

Numbers Layer::results(size_t i) { return to_doubles(out(i).type, result_bytes(i)); }

void Layer::stop_at(size_t first) {
  std::vector<uint8_t> bytes(std::from_range, result_bytes().bytes());
  for (size_t i = first * element_size(out().type); i < bytes.size(); ++i) bytes[i] = 0xA5;
  result_bytes() = Buffer::copy_of(bytes);
}

}  // namespace litecheck::harness::power
