#include <cstdio>

#include "cases/graphs/graft.h"
#include "cases/graphs/graph_generator.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"

namespace litecheck::fuzz {
namespace {

// Printed at exit, in the manner of libFuzzer's -print_final_stats.
class ReachCounts {
 public:
  ReachCounts() = default;
  ReachCounts(const ReachCounts&) = delete;
  ReachCounts& operator=(const ReachCounts&) = delete;
  ~ReachCounts() {
    std::fprintf(stderr, "stat::inputs: %zu\nstat::reached_prepare: %zu\nstat::reached_eval: %zu\n",
                 inputs_, prepared_, evaluated_);
  }

  void add(Reach reach) {
    ++inputs_;
    prepared_ += reach >= Reach::kPrepare;
    evaluated_ += reach >= Reach::kEval;
  }

 private:
  size_t inputs_ = 0;
  size_t prepared_ = 0;
  size_t evaluated_ = 0;
};

void run(ByteSpan input) {
  static ReachCounts counts;
  counts.add(check_model_bytes(input));
}

std::optional<Subgraph> decode(ByteSpan input) {
  Result<ModelFile> file = read_model(input, cases::kFuzzLimits);
  return file ? std::optional(cases::with_inputs(std::move(*file))) : std::nullopt;
}

std::string describe(ByteSpan input) {
  const Result<ModelFile> file = read_model(input, cases::kFuzzLimits);
  return file ? "a model" : "bytes that the reader refuses: " + file.error();
}

std::vector<Buffer> make_seeds() {
  std::vector<Buffer> seeds;
  cases::SeededChoices choices(0);
  for (const cases::OpCases& op : cases::all_ops()) {
    for (const DataType type : op.types().list()) {
      Subgraph graph = cases::small_graph(choices, op.code, type);
      seeds.push_back(write_case(case_of(graph)));
      cases::graft(graph, cases::small_graph(choices, op.code, type), choices);
      seeds.push_back(write_case(case_of(graph)));
    }
  }
  for (uint64_t index = 0; index < 200; ++index) {
    const Buffer file = write_case(cases::generate_graph(0, index, {}).value().test);
    if (file.size() <= 4096) seeds.push_back(file);
  }
  return seeds;
}

}  // namespace

FuzzTarget model_bytes_target(std::string_view name) {
  return {name, 8192, run, decode, describe, make_seeds};
}

}  // namespace litecheck::fuzz
