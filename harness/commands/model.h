#pragma once

#include "harness/commands/tensor_files.h"
#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

struct ModelPlan {
  std::filesystem::path file;
  // A file or a folder for each graph input, or none to generate them.
  std::vector<std::string> inputs;
  uint64_t seed;
  // A second runtime, for the layers that the oracle does not know.
  std::optional<TargetChoice> against{};
  // Whose inputs those are, if not the main subgraph's.
  std::optional<std::string> signature{};
  // The arrays of `inputs`, if that is one .npz file.
  NamedFiles named_inputs{};
  // Tensors that a device has written out. Those are then judged, and no target runs.
  NamedFiles dump{};
};

// Judges each layer alone on the target, with the inputs that it has in a clean run. Then runs the
// layers on the target's own outputs, one by one and as a whole model: the two must agree, and how
// far they are from the clean run is the drift.
Result<Report> check_model(const ModelPlan& plan, const RunSettings& settings);

}  // namespace litecheck::harness
