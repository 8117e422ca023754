#include "cases/case_text.h"
#include "cases/damage.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"
#include "property/property.h"

namespace litecheck::property {
namespace {

using cases::Trial;
using oracle::TierSet;

// Runs for each op.
class KernelProperty : public testing::TestWithParam<cases::OpCases> {
 protected:
  static Trial any_trial(cases::Choices& choices, TierSet tiers) {
    const std::span<const DataType> types = GetParam().types;
    const DataType type = types[choices.below(static_cast<uint32_t>(types.size()))];
    Trial trial = cases::draw_trial(choices, GetParam().code, type, tiers);
    for (const cases::Line& line : cases::case_text(trial.model))
      RC_LOG() << line.label << ' ' << line.text << '\n';
    return trial;
  }
};

TEST_P(KernelProperty, StaysInsideTheOraclesInterval) {
  for_all(60, [] {
    RapidChoices choices;
    const Trial trial = any_trial(choices, TierSet::judged());
    RC_PRE(oracle::has_one_answer(trial.expectation.tier));
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      for (const auto rounding : {kernels::Rounding::kDouble, kernels::Rounding::kSingle}) {
        const auto outputs = kernels::run_model(trial.model, {&set, rounding});
        if (!outputs) RC_FAIL(outputs.error());
        const oracle::Verdict verdict = oracle::judge(trial.expectation, *outputs);
        if (verdict.wrong > 0) RC_FAIL(cases::mismatch_text(trial.expectation, verdict));
      }
    }
  });
}

TEST_P(KernelProperty, PrepareAcceptsExactlyWhatTheOracleCallsValid) {
  for_all(120, [] {
    RapidChoices choices;
    Model model = any_trial(choices, TierSet::judged()).model;
    cases::damage(model, choices);
    Shape& stored = model.tensors.back().shape;
    if (!stored.empty() && choices.percent(10)) ++stored.back();
    const Result<oracle::Signature> signature = oracle::check(Node(model));
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      const auto prepared = kernels::Interpreter::prepare(model, {&set});
      if (prepared && !signature) RC_FAIL("only the oracle refuses: " + signature.error());
      if (!prepared && signature) RC_FAIL("only Prepare refuses: " + prepared.error());
    }
  });
}

TEST_P(KernelProperty, ACaseReadsBackAsItWasWritten) {
  for_all(20, [] {
    RapidChoices choices;
    Case test{any_trial(choices, TierSet::judged()).model};
    test.recorded = kernels::run_model(test.model).value_or(std::vector<Buffer>{});
    const ModelFile file = read_model(write_case(test).bytes()).value();
    RC_ASSERT(file.deviations.empty());
    RC_ASSERT(to_case(file).value() == test);
  });
}

INSTANTIATE_TEST_SUITE_P(Ops, KernelProperty,
                         testing::ValuesIn(cases::all_ops().begin(), cases::all_ops().end()),
                         [](const auto& op) { return op_name(op.param.code); });

}  // namespace
}  // namespace litecheck::property
