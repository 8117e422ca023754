// The C functions of liblitecheck.so, but for the fuzzers'.

#include <litecheck/judge.h>

#include "cases/case_text.h"
#include "harness/case_loader.h"
#include "harness/guarded_main.h"
#include "harness/plugin/plugin.h"
#include "harness/sdk/cmake/hosting.h"
#include "harness/serve.h"
#include "model/case_file.h"

namespace litecheck::harness {
namespace {

ByteSpan span_of(litecheck_bytes bytes) {
  return {static_cast<const uint8_t*>(bytes.data), bytes.size};
}

Result<Model> model_of(litecheck_bytes file, std::span<const litecheck_bytes> inputs) {
  if (inputs.empty()) {
    Result<ModelFile> read = read_model(span_of(file));
    LITECHECK_TRY(read);
    Result<Case> test = to_case(std::move(*read));
    LITECHECK_TRY(test);
    return std::move(test->model);
  }
  std::vector<Buffer> values;
  for (const litecheck_bytes input : inputs) values.push_back(Buffer::copy_of(span_of(input)));
  return model_with_inputs(span_of(file), values, {});
}

// What is wrong, or nothing.
Result<std::string> judge_output(litecheck_bytes file, std::span<const litecheck_bytes> inputs,
                                 size_t index, ByteSpan output) {
  const Result<Model> model = model_of(file, inputs);
  LITECHECK_TRY(model);
  LITECHECK_REQUIRE(index < model->outputs.size(), "the model has no output {}", index);
  Result<LoadedCase> loaded = load_case(write_case({*model}).bytes(), {});
  LITECHECK_TRY(loaded);
  oracle::Expectation& expectation = loaded->trial.expectation;
  LITECHECK_REQUIRE(oracle::has_one_answer(expectation.tier), "the case is {}: {}",
                    oracle::tier_name(expectation.tier), expectation.reason);
  const std::vector<int32_t>& in_order = loaded->trial.model.outputs;
  const auto position = std::ranges::find(in_order, model->outputs[index]) - in_order.begin();
  expectation.outputs = {expectation.outputs[static_cast<size_t>(position)]};
  const size_t bytes =
      expectation.outputs[0].exact.size() * element_size(expectation.outputs[0].type);
  if (output.size() != bytes) return fmt::format("it has {} bytes, not {}", output.size(), bytes);
  const oracle::Verdict verdict = oracle::judge(expectation, std::array{Buffer::copy_of(output)});
  if (verdict.wrong == 0) return "";
  const std::string text = cases::mismatch_text(expectation, verdict);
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
