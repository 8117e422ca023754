#include "harness/triage/peer_judge.h"

#include <cmath>
#include <ranges>

#include "oracle/magnitude.h"

namespace litecheck::harness {
namespace {

// Its shapes are not known.
constexpr uint64_t kOutputBytes = 32 << 20;

double bound_of(const Tensor& output, double magnitude, const oracle::Criteria& criteria) {
  if (!is_float(output.type)) return output.is_quantized() ? std::max(1.0, criteria.tolerance) : 0;
  return magnitude * (criteria.is_half_precision || output.type == DataType::FLOAT16 ? 1e-2 : 1e-4);
}

}  // namespace

Result<oracle::Expectation> expectation_from(ExecTarget& peer, const Subgraph& layer,
                                             const oracle::Criteria& criteria) {
  constexpr std::string_view kNoAnswer = "the --against target gave no answer to it";
  const Outcome theirs = peer.run(layer, {.output_bytes = kOutputBytes});
  LITECHECK_REQUIRE(theirs.kind == Outcome::Kind::kDone && !layer.outputs.empty() &&
                        theirs.outputs.size() == layer.outputs.size(),
                    "{}: {}", kNoAnswer, theirs.detail);
  oracle::Expectation expectation;
  for (const auto& [index, shape, data] :
       std::views::zip(layer.outputs, theirs.shapes, theirs.outputs)) {
    const Tensor output{layer.tensor(index).type, shape, layer.tensor(index).quantization};
    uint64_t bytes = 0;
    LITECHECK_REQUIRE(has_values(output.type) && account_for(output, {}, bytes) &&
                          output.byte_size() == data.size(),
                      "{} that can be compared", kNoAnswer);
    std::vector<double> values = to_doubles(output.type, data);
    std::vector<double> bounds(values.size());
    const double magnitude = oracle::common_magnitude(values);
    for (auto&& [value, bound] : std::views::zip(values, bounds))
      bound = std::isfinite(value)
                  ? bound_of(output, std::max(magnitude, std::abs(value)), criteria)
                  : 0;
    expectation.outputs.push_back({output.type,
                                   shape,
                                   oracle::origin_of(output),
                                   std::move(values),
                                   std::move(bounds),
                                   {-HUGE_VAL, -HUGE_VAL},
                                   {HUGE_VAL, HUGE_VAL},
                                   data});
  }
  return expectation;
}

}  // namespace litecheck::harness
