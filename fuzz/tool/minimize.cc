#include "fuzz/tool/minimize.h"

#include "cases/shrink/shrink.h"
#include "fuzz/check_model.h"
#include "harness/support/interrupt.h"
#include "model/file_io.h"

namespace litecheck::fuzz {
namespace {

// Each try is a process, and a hang waits out its timeout.
constexpr int kMaxTries = 600;
constexpr int kMaxTimeouts = 30;
constexpr int kByteMinimizingSeconds = 20;

class Minimizer {
 public:
  Minimizer(Fuzzers fuzzers, const Diagnosis& diagnosis, const fs::path& scratch)
      : fuzzers_(std::move(fuzzers)), diagnosis_(diagnosis), file_(scratch / "candidate") {}

  bool fails_alike(const FuzzTarget& target, const Buffer& bytes) {
    if (++tries_ > kMaxTries || timeouts_ >= kMaxTimeouts) return false;
    if (!write_file_atomically(file_, bytes.bytes())) return false;
    const std::optional<Diagnosis> seen = fuzzers_.run_one(target, file_).value_or(std::nullopt);
    timeouts_ += seen && seen->kind == "timeout";
    return seen && seen->signature == diagnosis_.signature;
  }

  // The case file must fail. One operator of it is tried alone, and shrunk if it is valid.
  Buffer shrink_case(const FuzzTarget& target, const Buffer& case_file) {
    const auto model_fails = [&](const Subgraph& graph) {
      return !harness::is_interrupted() && fails_alike(target, write_case(case_of(graph)));
    };
    const Subgraph whole =
        cases::with_inputs(read_model(case_file.bytes(), cases::kFuzzLimits).value());
    for (size_t i = 0; i < whole.operators.size(); ++i) {
      Subgraph layer = cut_out(whole, i);
      Random random(i);
      for (const int32_t index : layer.inputs) {
        if (layer.tensor(index).data.empty()) cases::fill_input(layer.tensor(index), random);
      }
      if (!model_fails(layer)) continue;
      if (!oracle::check(only_node(layer))) {
        return write_case(case_of(layer));
      }
      const auto still_fails = [&](const cases::DescribedTrial& variant) {
        return model_fails(variant.trial.graph);
      };
      cases::DescribedTrial smallest =
          cases::shrink_knobs(cases::DescribedTrial(oracle::make_trial(layer)), still_fails);
      if (diagnosis_.kind != "timeout")
        smallest = cases::shrink_values(std::move(smallest), still_fails);
      return write_case(case_of(smallest.trial.graph));
    }
    return case_file;
  }

  // libFuzzer keeps any crash, so its result counts only if the signature is the same.
  Buffer shrink_bytes(const FuzzTarget& target, const fs::path& input, const Buffer& bytes) {
    const fs::path smaller = file_.parent_path() / "smaller";
    fs::remove(smaller);
    std::vector<std::string> command = fuzzers_.command(target);
    command.insert(command.end(),
                   {"-minimize_crash=1", "-runs=20000", "-exact_artifact_path=" + smaller.string(),
                    fs::absolute(input)});
    std::ignore = execute(command, harness::Seconds{kByteMinimizingSeconds}, OnInterrupt::kStop);
    const Result<Buffer> result = read_file(smaller, bytes.size());
    return result && fails_alike(target, *result) ? *result : bytes;
  }

 private:
  Fuzzers fuzzers_;
  const Diagnosis& diagnosis_;
  fs::path file_;
  int tries_ = 0;
  int timeouts_ = 0;
};

}  // namespace

Result<Reproducer> minimize(const Fuzzers& fuzzers, const FuzzTarget& target, const fs::path& input,
                            const Diagnosis& diagnosis, const fs::path& scratch) {
  const Result<Buffer> bytes = read_file(input, 1 << 30);
  LITECHECK_TRY(bytes);
  // A small input that takes a second hangs. The caller confirms the result at the full timeout.
  Minimizer minimizer({fuzzers.folder, 1}, diagnosis, scratch);
  const FuzzTarget& model_bytes = *find_target("model_bytes");
  const fs::path decoded = scratch / "decoded.tflite";
  if (write_decoded_case(target, input, decoded)) {
    const Result<Buffer> case_file = read_file(decoded, 1 << 30);
    LITECHECK_TRY(case_file);
    // Shrinking runs the oracle in this process, so the fault must not lie there.
    const bool is_in_kernels = diagnosis.kind == "check" ||
                               diagnosis.signature.contains("kernels/") ||
                               diagnosis.signature.contains("fuzz/");
    if (minimizer.fails_alike(model_bytes, *case_file)) {
      const bool can_shrink = is_in_kernels && read_model(case_file->bytes(), cases::kFuzzLimits);
      return Reproducer{&model_bytes,
                        can_shrink ? minimizer.shrink_case(model_bytes, *case_file) : *case_file};
    }
  }
  return Reproducer{&target, minimizer.shrink_bytes(target, input, *bytes)};
}

}  // namespace litecheck::fuzz
