#include "harness/commands/model_dump.h"

#include "harness/commands/layer_list.h"
#include "harness/commands/npy.h"
#include "harness/commands/session.h"
#include "harness/triage/findings.h"
#include "kernels/interpreter.h"
#include "model/text.h"
#include "oracle/workload.h"

namespace litecheck::harness {
namespace {

class DumpCheck {
 public:
  DumpCheck(const LoadedModel& loaded, std::map<int32_t, NamedFiles::const_iterator> files,
            const RunSettings& settings)
      : loaded_(loaded), files_(std::move(files)), settings_(settings), session_(settings) {}

  Result<Report> run() && {
    Report& report = session_.report();
    list_layers(loaded_, report);
    report.whole_model = "not run, as its tensors come from a dump";
    for (LayerReport& layer : report.layers) {
      if (layer.subgraph > 0) layer.judgement.reason = "a dump holds only the main subgraph";
    }
    LITECHECK_TRY(compare_constants());
    for (size_t step = 0; step < graph().operators.size() && !session_.is_cut_short(); ++step) {
      Result<LayerJudgement> judgement = judge_layer(step);
      LITECHECK_TRY(judgement);
      report.layers[step].judgement = std::move(*judgement);
    }
    Report finished = std::move(session_).finish();
    note_what_was_judged(finished, /*expects_values=*/true, settings_);
    return finished;
  }

 private:
  [[nodiscard]] const Subgraph& graph() const { return loaded_.model.main(); }

  // `like` has the shape that the tensor should have.
  Status read(int32_t index, Tensor like) {
    // Floats must not be made into codes here, as that would clamp wrong ones.
    like.quantization = {};
    const auto& [name, content] = *files_.at(index);
    const Result<std::vector<Feed>> frames = read_input_frames(content.bytes(), like);
    LITECHECK_REQUIRE(frames, "--dump: {}: {}", printable_line(name), frames.error());
    LITECHECK_REQUIRE(frames->size() == 1, "--dump: {}: it has {} frames; dump one invocation",
                      printable_line(name), frames->size());
    values_[index] = Value::of(frames->front(), like.type);
    return {};
  }

  // Or the kernels would be blamed for other weights.
  Status compare_constants() {
    for (const auto& [index, file] : files_) {
      const Tensor& tensor = graph().tensor(index);
      if (!tensor.is_constant || !has_values(tensor.type) || tensor.type == DataType::INT4 ||
          !tensor.sparsity.empty())
        continue;
      LITECHECK_TRY(read(index, tensor));
      LITECHECK_REQUIRE(values_.extract(index).mapped().feed.data == tensor.data,
                        "--dump: {} differs from the model's constant; is it of this model?",
                        printable_line(file->first));
    }
    return {};
  }

  // Why the dump cannot show that the operator is right; or nothing.
  [[nodiscard]] std::string gap_in(const Operator& op) const {
    if (is_control(op.code)) return "only a run can show that it is right";
    for (const std::vector<int32_t>* list : {&op.inputs, &op.outputs}) {
      for (const int32_t index : *list) {
        if (index == kAbsent || graph().tensor(index).is_constant) continue;
        if (graph().tensor(index).is_variable) return "a dump does not show its earlier state";
        if (!files_.contains(index)) return std::format("the dump lacks tensor {}", index);
      }
    }
    return {};
  }

  Result<LayerJudgement> judge_layer(size_t step) {
    const Operator& op = graph().operators[step];
    if (std::string gap = gap_in(op); !gap.empty()) return LayerJudgement{.reason = std::move(gap)};
    std::vector<const Value*> operands;
    for (const int32_t index : op.inputs) {
      const bool is_dumped = index != kAbsent && !graph().tensor(index).is_constant;
      if (is_dumped && !values_.contains(index)) {
        const Status known = read(index, graph().tensor(index));
        // Raw bytes do not say what shape it had in that run.
        if (!known && !lower_case(files_.at(index)->first).ends_with(".npy") &&
            graph().tensor(index).open_axes != 0)
          return LayerJudgement{
              .reason = std::format("tensor {} has an open shape; save it as .npy", index)};
        LITECHECK_TRY(known);
      }
      operands.push_back(is_dumped ? &values_[index] : nullptr);
    }
    Subgraph layer = bound_layer(loaded_.model, {0, step}, operands);
    if (const Status sized = oracle::size_layer(layer, settings_.limits); !sized)
      return LayerJudgement{.reason = sized.error()};
    const Trial trial = oracle::make_trial(std::move(layer), settings_.criteria);
    if (!oracle::has_one_answer(trial.expectation.tier))
      return LayerJudgement{.reason = "it has no agreed answer: " + trial.expectation.reason};

    std::vector<Buffer> outputs;
    for (const auto& [index, own] : std::views::zip(op.outputs, trial.graph.outputs)) {
      Tensor like = trial.graph.tensor(own);
      like.open_axes = 0;
      LITECHECK_TRY(read(index, like));
      outputs.push_back(values_[index].feed.data);
    }
    TestResult result{recorded_outcome(trial, std::move(outputs)), {}};
    result.judgement = judge(trial, result.outcome);
    if (!result.judgement.is_right() && trial.graph.inputs.empty() &&
        std::ranges::all_of(result.outcome.outputs[0].bytes(), std::logical_not{})) {
      if (const Result<std::vector<Buffer>> clean = kernels::run_graph(trial.graph)) {
        Value& value = values_[op.outputs[0]];
        value.feed.data = value.shadow.data = clean->front();
        return LayerJudgement{.reason =
                                  "its result is all zeros, as where a delegate has folded it"};
      }
    }
    book(step, trial, result);
    return LayerJudgement{.verdict = result.judgement.verdict,
                          .error = result.judgement.error.value_or(0),
                          .drift = NAN};
  }

  void book(size_t step, const Trial& trial, const TestResult& result) {
    Report& report = session_.report();
    const Results::Booking booking = session_.book(trial, result);
    if (booking == Results::Booking::kNoFailure) return;
    report.layers[step].is_known = booking != Results::Booking::kNewFailure;
    if (report.layers[step].is_known || !session_.takes_finding(trial, result.judgement)) return;
    Finding finding = finding_of(trial, result);
    finding.layer = step;
    finding.source = std::format("layer {} {}", step, report.layers[step].name);
    add_finding(report, std::move(finding), settings_);
  }

  const LoadedModel& loaded_;
  std::map<int32_t, NamedFiles::const_iterator> files_;
  const RunSettings& settings_;
  Session session_;
  std::map<int32_t, Value> values_;
};

}  // namespace

Result<Report> check_dump(const LoadedModel& loaded, const NamedFiles& files,
                          const RunSettings& settings) {
  auto by_tensor = files_by_tensor(files, loaded.model, 0);
  LITECHECK_REQUIRE(by_tensor, "--dump: {}", by_tensor.error());
  const size_t unused = files.size() - by_tensor->size();
  LITECHECK_REQUIRE(!by_tensor->empty(),
                    "--dump: no file is named for a tensor, by its name or as in t12.bin");
  Result<Report> report = DumpCheck(loaded, std::move(*by_tensor), settings).run();
  if (report && unused > 0)
    report->remarks.add(std::format("{} files of the dump name no tensor of the model", unused));
  return report;
}

}  // namespace litecheck::harness
