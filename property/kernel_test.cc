#include "cases/generate/case_text.h"
#include "cases/generate/damage.h"
#include "kernels/interpreter.h"
#include "kernels/sets/kernel_sets.h"
#include "model/case_file.h"
#include "model/case_outputs.h"
#include "oracle/compare.h"
#include "property/property.h"

namespace litecheck::property {
namespace {

using oracle::TierSet;
using oracle::Trial;

// Runs for each op.
class KernelProperty : public testing::TestWithParam<cases::OpCases> {
 protected:
  static Trial any_trial(cases::Choices& choices, TierSet tiers) {
    const std::vector<DataType> types = GetParam().types().list();
    const DataType type = types[choices.below(static_cast<uint32_t>(types.size()))];
    Trial trial = cases::draw_trial(choices, GetParam().code, type, tiers);
    for (const cases::Line& line : cases::case_text(trial.graph))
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
        const auto outputs = kernels::run_graph(trial.graph, {&set, rounding});
        if (!outputs) RC_FAIL(outputs.error());
        if (oracle::compare(trial.expectation, *outputs).wrong > 0)
          RC_FAIL(oracle::mismatch_text(trial.expectation, *outputs));
      }
    }
  });
}

TEST_P(KernelProperty, PrepareAcceptsExactlyWhatTheOracleCallsValid) {
  for_all(120, [] {
    RapidChoices choices;
    Subgraph graph = any_trial(choices, TierSet::judged()).graph;
    cases::damage(graph, choices);
    Shape& stored = graph.tensors.back().shape;
    if (!stored.empty() && choices.percent(10)) ++stored.back();
    const Result<oracle::Inferred> inferred = oracle::check(only_node(graph));
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      const auto prepared = kernels::Interpreter::prepare(graph, {&set});
      if (prepared && !inferred) RC_FAIL("only the oracle refuses: " + inferred.error());
      if (!prepared && inferred) RC_FAIL("only Prepare refuses: " + prepared.error());
    }
  });
}

TEST_P(KernelProperty, ACaseReadsBackAsItWasWritten) {
  for_all(20, [] {
    RapidChoices choices;
    const Subgraph graph = any_trial(choices, TierSet::judged()).graph;
    Case test = case_of(graph);
    const std::vector<Buffer> outputs = kernels::run_graph(graph).value_or(std::vector<Buffer>{});
    for (size_t i = 0; i < outputs.size(); ++i)
      test.invocations[i / graph.outputs.size()].recorded.push_back(outputs[i]);
    const ModelFile file = read_model(write_case(test).bytes()).value();
    RC_ASSERT(file.deviations.empty());
    // The writer gives names.
    Case read = to_case(file).value();
    read.model.main().name.clear();
    for (Tensor& tensor : read.model.main().tensors) tensor.name.clear();
    for (const int32_t index : graph.outputs) {
      // An open extent is stored as 1.
      if (graph.tensor(index).open_axes != 0)
        read.model.main().tensor(index).shape = graph.tensor(index).shape;
    }
    RC_ASSERT(read == test);
  });
}

INSTANTIATE_TEST_SUITE_P(Ops, KernelProperty,
                         testing::ValuesIn(cases::all_ops().begin(), cases::all_ops().end()),
                         [](const auto& op) { return op_name(op.param.code); });

}  // namespace
}  // namespace litecheck::property
