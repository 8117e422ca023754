#include "fuzz/check_model.h"

#include <cmath>

#include "fuzz/target.h"
#include "harness/case_loader.h"
#include "harness/layers/model_rules.h"
#include "kernels/interpreter.h"
#include "model/writer.h"

namespace litecheck::fuzz {
namespace {

using kernels::Rounding;
using kernels::Settings;

// A small file can ask for hours of arithmetic. Such a model is only prepared.
constexpr double kMaxTerms = 1e6;

[[noreturn]] void report(std::string_view what, const Node& node, const Settings& settings,
                         std::string_view detail) {
  report_failure(fmt::format("{}: {} on {}", what, op_name(node.code()), settings.kernels->name),
                 detail);
}

// Returns the terms that the model adds up, if all of its operators are valid.
std::optional<double> check_verdicts(const Model& model, const Settings& settings) {
  double terms = 0;
  bool is_valid = true;
  for (size_t i = 0; i < model.operators.size(); ++i) {
    const Node node(model, i);
    if (oracle::find_rule(node.code()) == nullptr) {
      is_valid = false;
      continue;
    }
    const Result<oracle::Signature> signature = oracle::check(node);
    const Result<kernels::Eval> eval =
        kernels::prepare_node(node, *settings.kernels, settings.rounding);
    if (eval && !signature)
      report("Prepare takes what is invalid", node, settings, signature.error());
    if (!eval && signature) report("Prepare refuses what is valid", node, settings, eval.error());
    is_valid = is_valid && signature;
    if (signature) terms += signature->terms * static_cast<double>(node.output().count());
  }
  return is_valid ? std::optional(terms) : std::nullopt;
}

// Runs and judges one operator after another, each alone, and leaves its results in the model.
// Returns false if one is rightly refused.
bool check_layers(Model& model, const Settings& settings, Checked& checked) {
  for (size_t i = 0; i < model.operators.size(); ++i) {
    const Model layer = cut_out(model, i);
    const Node node(layer);
    const oracle::Expectation expectation = oracle::expect(node);
    const Result<std::vector<Buffer>> outputs = kernels::run_model(layer, settings);
    const bool has_one_answer = oracle::has_one_answer(expectation.tier);
    if (!outputs && has_one_answer)
      report("Eval refuses what is valid", node, settings, outputs.error());
    if (!outputs) return false;
    if (has_one_answer) {
      const oracle::Verdict verdict = oracle::judge(expectation, *outputs);
      if (verdict.wrong > 0)
        report("wrong value", node, settings, cases::mismatch_text(expectation, verdict));
      checked.closest_call = std::max(checked.closest_call,
                                      std::min(oracle::largest_error(expectation, *outputs), 1.0));
    }
    for (size_t j = 0; j < outputs->size(); ++j) {
      model.tensor(model.operators[i].outputs[j]).data = (*outputs)[j];
    }
  }
  return true;
}

void check_whole(const Model& model, const Settings& settings, Checked& checked) {
  Model computed = model;
  const bool layers_ran = check_layers(computed, settings, checked);
  if (model.operators.size() == 1 && model.outputs == model.operators[0].outputs) return;
  const Result<std::vector<Buffer>> outputs = kernels::run_model(model, settings);
  require(outputs.has_value() == layers_ran,
          "a whole model and its layers differ in being refused");
  if (!outputs) return;
  for (size_t i = 0; i < outputs->size(); ++i) {
    require((*outputs)[i] == computed.tensor(model.outputs[i]).data,
            "a whole model and its layers give different values");
  }
}

}  // namespace

Checked check_model(const Model& model) {
  Checked checked{Reach::kRefusedAtReading};
  if (!validate(model, kFuzzLimits)) return checked;
  if (!model.operators.empty()) checked.reach = Reach::kPrepare;
  for (const kernels::KernelSet& set : sets_under_test()) {
    const std::optional<double> terms = check_verdicts(model, {&set});
    const bool is_runnable = terms && std::ranges::none_of(model.tensors, &Tensor::is_variable);
    require(kernels::Interpreter::prepare(model, {&set}).has_value() == is_runnable,
            "a whole model and its layers differ in being prepared");
    if (!is_runnable || *terms > kMaxTerms) continue;
    if (!model.operators.empty()) checked.reach = Reach::kEval;
    check_whole(model, {&set, Rounding::kDouble}, checked);
    const auto requantizes = [](const Tensor& tensor) { return is_quantized(tensor.type); };
    if (std::ranges::any_of(model.tensors, requantizes))
      check_whole(model, {&set, Rounding::kSingle}, checked);
  }
  return checked;
}

Model with_inputs(ModelFile file) {
  if (Result<Case> test = to_case(file)) return std::move(test->model);
  cases::Random random(file.model.tensors.size());
  for (const int32_t index : file.model.inputs) cases::fill_input(file.model.tensor(index), random);
  return std::move(file.model);
}

Reach check_model_bytes(ByteSpan bytes) {
  Result<ModelFile> file = read_model(bytes, kFuzzLimits);
  if (!file) return Reach::kRefusedAtReading;
  // Compared as bytes, because a NaN scale does not equal itself.
  const Buffer written = write_model(file->model, file->metadata);
  const Result<ModelFile> again = read_model(written.bytes(), kFuzzLimits);
  if (!again) report_failure("a written model cannot be read", again.error());
  require(again->deviations.empty() && write_model(again->model, again->metadata) == written,
          "a model changes when it is written and read");

  std::vector<harness::RuleWarning> warnings;
  for (size_t i = 0; i < file->model.operators.size(); ++i)
    harness::check_rules(file->model, i, warnings);
  const Reach reach = check_model(with_inputs(std::move(*file))).reach;
  std::ignore = harness::load_case(bytes, {.tensor_bytes = 1 << 14});
  return reach;
}

}  // namespace litecheck::fuzz
