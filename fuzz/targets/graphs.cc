#include "cases/generate/byte_choices.h"
#include "cases/graphs/graph_generator.h"
#include "cases/graphs/graph_text.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"

namespace litecheck::fuzz {
namespace {

Result<oracle::GraphTrial> draw(ByteSpan input) {
  cases::ByteChoices choices(input);
  return cases::draw_graph(choices, {});
}

void run(ByteSpan input) {
  if (const Result<oracle::GraphTrial> graph = draw(input)) check_graph(*graph);
}

std::string describe(ByteSpan input) {
  const Result<oracle::GraphTrial> graph = draw(input);
  if (!graph) return "choices that make no graph";
  std::string text = "a graph";
  for (const cases::Line& line : cases::graph_text(graph->test))
    text += std::format("; {} {}", line.label, line.text);
  return text;
}

std::vector<Buffer> make_seeds() {
  std::vector<Buffer> seeds;
  for (Random random(0); seeds.size() < 200;) {
    seeds.push_back(Buffer::make<uint8_t>(256, [&](std::span<uint8_t> bytes) {
      for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.below(256));
    }));
  }
  return seeds;
}

}  // namespace

FuzzTarget graphs_target() {
  return {.name = "graphs",
          .max_input_bytes = 1024,
          .run = run,
          .decode = [](ByteSpan) { return std::optional<Subgraph>(); },
          .describe = describe,
          .make_seeds = make_seeds};
}

}  // namespace litecheck::fuzz
