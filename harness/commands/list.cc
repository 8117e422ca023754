#include "harness/commands/list.h"

#include "harness/support/console.h"
#include "harness/targets/exec_target.h"

namespace litecheck::harness {

Status list_kernels(const Selection& selection, const TargetChoice& choice) {
  LITECHECK_REQUIRE(choice.origin != TargetChoice::Origin::kRecorded,
                    "'recorded' has no kernels; name another target");
  ExecTarget target(choice);
  LITECHECK_TRY(target.start());
  for (const cases::Series& series : selection.series) {
    if (!target.declaration().covers(series.op, series.type)) continue;
    print(stdout, std::format("{} {} {}\n", op_name(series.op), type_name(series.type),
                              target.declaration().level()));
  }
  const std::optional<Outcome> ending = target.stop();
  LITECHECK_REQUIRE(!ending, "the target failed without a case: {}", ending->detail);
  return {};
}

}  // namespace litecheck::harness
