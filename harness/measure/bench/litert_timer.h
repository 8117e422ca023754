#pragma once

#include "harness/measure/bench/measurements.h"
#include "harness/targets/exec_target.h"

namespace litecheck::bench {

// LiteRT's shim, with the timer in place of its script.
class LiteRtTimer {
 public:
  explicit LiteRtTimer(const std::string& resolver)
      : choice_(harness::choose_target(resolver, kernels::Rounding::kDouble, {}).value()) {
    choice_.command[1] = LITECHECK_SOURCE_DIR "/harness/measure/bench/time_litert.py";
    choice_.command.insert(
        choice_.command.begin(),
        {"env", "PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" LITECHECK_SOURCE_DIR "/harness/shims"});
  }

  // One invocation of a bound subgraph.
  Result<Measurement> measure(const Subgraph& graph) {
    LITECHECK_TRY(target_.start());
    const Outcome timed =
        target_.call(harness::run_request(graph), 1 << 16, {}, harness::from_reply);
    LITECHECK_REQUIRE(timed.kind == Outcome::Kind::kDone, "{}", timed.detail);
    return Measurement{timed.outputs.at(0).as<double>()[0]};
  }

 private:
  harness::TargetChoice choice_;
  harness::ExecTarget target_{choice_};
};

}  // namespace litecheck::bench
