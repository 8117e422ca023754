// The C functions of liblitecheck.so, but for the fuzzers'.

#include <litecheck/judge.h>

#include "cmake/hosting.h"
#include "harness/commands/case_loader.h"
#include "harness/commands/serve.h"
#include "harness/judge/match.h"
#include "harness/support/guarded_main.h"
#include "harness/targets/serve.h"
#include "model/case_file.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

ByteSpan span_of(litecheck_bytes bytes) {
  return {static_cast<const uint8_t*>(bytes.data), bytes.size};
}

// Its first invocation, or one on these inputs.
Result<Case> case_to_judge(litecheck_bytes file, std::span<const litecheck_bytes> inputs) {
  if (inputs.empty()) {
    Result<ModelFile> read = read_model(span_of(file));
    LITECHECK_TRY(read);
    const Result<Case> stored = to_case(std::move(*read));
    LITECHECK_TRY(stored);
    Case first = case_of(bound_graph(*stored, 0));
    first.invocations[0].wanted = stored->invocations[0].wanted;
    return first;
  }
  std::vector<Buffer> values;
  for (const litecheck_bytes input : inputs) values.push_back(Buffer::copy_of(span_of(input)));
  return graph_with_inputs(span_of(file), values, {}).transform(case_of);
}

// What is wrong, or nothing.
Result<std::string> judge_output(litecheck_bytes file, std::span<const litecheck_bytes> inputs,
                                 size_t index, ByteSpan output) {
  const Result<Case> test = case_to_judge(file, inputs);
  LITECHECK_TRY(test);
  LITECHECK_REQUIRE(index < test->model.main().outputs.size(), "the model has no output {}", index);
  Result<LoadedCase> loaded = load_case(write_case(*test), {});
  LITECHECK_TRY(loaded);
  oracle::Expectation& expectation = loaded->trial.expectation;
  LITECHECK_REQUIRE(oracle::has_one_answer(expectation.tier), "the case is {}: {}",
                    oracle::tier_name(expectation.tier), expectation.reason);
  LITECHECK_REQUIRE(!unjudged_values(*loaded), "not judged: {}", *unjudged_values(*loaded));
  allow_only_wanted(loaded->test, expectation);
  LITECHECK_REQUIRE(!expectation.given || expectation.outputs.size() == 1,
                    "one output of this op can be judged only with the others");
  expectation.outputs = {expectation.outputs[index]};
  const size_t bytes =
      expectation.outputs[0].exact.size() * value_size(expectation.outputs[0].type);
  if (output.size() != bytes) return std::format("it has {} bytes, not {}", output.size(), bytes);
  const std::array outputs{Buffer::copy_of(output)};
  if (oracle::compare(expectation, outputs).wrong == 0) return "";
  const std::string text = oracle::mismatch_text(expectation, outputs);
  return text.substr(text.find("element"));
}

}  // namespace
}  // namespace litecheck::harness

litecheck_verdict litecheck_judge(litecheck_bytes model, const litecheck_bytes* inputs,
                                  size_t input_count, size_t output_index, litecheck_bytes output,
                                  char* message, size_t message_size) {
  using namespace litecheck::harness;
  const auto wrong = judge_output(model, {inputs, input_count}, output_index, span_of(output));
  std::snprintf(message, message_size, "%s", (wrong ? *wrong : wrong.error()).c_str());
  if (!wrong) return LITECHECK_NOT_JUDGED;
  return wrong->empty() ? LITECHECK_RIGHT : LITECHECK_WRONG;
}

int litecheck_serve_plugin(const char* path) {
  using namespace litecheck;
  return harness::guarded_main("litecheck", [&]() -> Result<int> {
    LITECHECK_TRY(harness::serve_plugin(path, {}));
    return 0;
  });
}
