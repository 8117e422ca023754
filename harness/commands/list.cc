#include "harness/commands/list.h"

#include "harness/commands/named_kernels.h"
#include "harness/support/console.h"

namespace litecheck::harness {

Status list_kernels(const Selection& selection, const RunSettings& settings) {
  LITECHECK_REQUIRE(settings.target.origin != TargetChoice::Origin::kRecorded,
                    "'recorded' has no kernels; name another target");
  Tester tester(settings);
  LITECHECK_TRY(tester.start());
  const Declaration& declaration = tester.declaration();
  const auto show = [&](const cases::Series& series, const std::string& name) {
    print(stdout, std::format("{} {} {}{}{}\n", op_name(series.op), type_name(series.type),
                              declaration.level(), name.empty() ? "" : " ", name));
  };
  if (declaration.has_names()) {
    Notes left_out;
    const auto subjects = subjects_of(selection.series, tester.roster(), settings, left_out);
    LITECHECK_TRY(subjects);
    for (const auto& [series, own] : *subjects) show(series, own->kernel);
  } else {
    for (const cases::Series& series : selection.series) {
      if (declaration.covers(series.op, series.type)) show(series, "");
    }
  }
  const std::optional<Outcome> ending = tester.stop();
  LITECHECK_REQUIRE(!ending, "the target failed without a case: {}", ending->detail);
  return {};
}

}  // namespace litecheck::harness
