#include "harness/commands/export/c_program.h"

#include <cmath>
#include <format>

#include "cases/generate/case_text.h"
#include "export_texts.h"
#include "harness/commands/export/c_literals.h"
#include "harness/targets/kernel_call.h"
#include "model/text.h"
#include "model/writer.h"
#include "oracle/compare.h"
#include "oracle/slopes.h"

namespace litecheck::harness {
namespace {

// Compilers need about a hundred times this in memory.
constexpr size_t kMaxSourceBytes = 256 << 20;
// The runner's guards and alignment, for all of a call's buffers.
constexpr size_t kPlacementBytes = 8192;
constexpr size_t kBytesAroundAnInput = 544;

constexpr std::string_view kIntroduction =
    R"(/* A self-contained test, written by `litecheck export`.
 *
 *   cc -std=c99 this_file.c your_plugin.c -lm && ./a.out
 *
 * It calls `litecheck_plugin`, which the header below describes; that may also be defined at the end
 * of this file. The exit status is 1 if a case fails, else 2 (PARTLY CHECKED) if a case from a
 * file was not run or no value was judged, else 0.
 * A stray read that changes no result shows only with -fsanitize=address. */
)";

// The nearest floats inside an interval of doubles.
double float_towards(double limit, float inwards) {
  constexpr double kMax = std::numeric_limits<float>::max();
  if (std::isinf(limit)) return limit;
  const auto nearest = static_cast<float>(std::clamp(limit, -kMax, kMax));
  return (inwards > 0 ? nearest < limit : nearest > limit) ? std::nextafter(nearest, inwards)
                                                           : nearest;
}

// The definitions that one case needs, and the fields of its lct_case.
class CaseWriter {
 public:
  CaseWriter(size_t number, const oracle::Trial& trial)
      : prefix_(std::format("lct{}", number)), trial_(trial) {
    const Node last(trial.graph, trial.graph.operators.size() - 1);
    text_ = std::format("\n/* {} {}, {}", op_name(last.code()), type_name(oracle::type_of(last)),
                        oracle::tier_name(trial.expectation.tier));
    for (const cases::Line& line : cases::case_text(trial.graph)) {
      text_ += std::format("\n * {:<9} {}", line.label, line.text);
    }
    text_ += " */\n";
  }

  void add_origin(const CProgram::Origin& origin) {
    if (origin.is_named) field("is_named", "1");
    if (origin.group != 0) field("group", std::to_string(origin.group));
  }

  void add_outputs() {
    const oracle::Tier tier = trial_.expectation.tier;
    if (!oracle::has_one_answer(tier)) {
      return field("duty", tier == oracle::Tier::kExtreme ? "LCT_SURVIVE" : "LCT_REFUSE");
    }
    std::vector<std::string> outputs;
    outputs.reserve(trial_.expectation.outputs.size());
    for (const oracle::ExpectedOutput& output : trial_.expectation.outputs) {
      outputs.push_back(allowed(outputs.size(), output));
    }
    list("outputs", "output_count", "lct_output", outputs);
  }

  void add_call(const kernels::Plan& plan, const BufferLayout& layout) {
    text_ += std::format("static const litecheck_params {}_params = {};\n", prefix_,
                         c_initializer(plan.params));
    field("params", std::format("&{}_params", prefix_));
    std::vector<std::string> operands;
    std::vector<int> places;
    for (const Piece& piece : pieces_of(trial_.node(), plan, /*scratch_bytes=*/1)) {
      const size_t index = places.size();
      places.push_back(layout.places[piece.slot]);
      if (piece.role == Piece::Role::kOutput || piece.role == Piece::Role::kScratch) continue;
      if (piece.role == Piece::Role::kAbsent) {
        operands.emplace_back("{NULL, 0}");
      } else if (piece.slot < BufferLayout::kMantissas) {
        operands.push_back(tensor_bytes(trial_.graph.operators[0].inputs[index]));
      } else {
        const bool is_real = piece.slot == BufferLayout::kScales;
        operands.push_back(bytes(is_real ? "scales" : piece.name,
                                 is_real ? DataType::FLOAT32 : DataType::INT32,
                                 {piece.data, piece.size}));
      }
    }
    field("operands", std::format("{{{}}}", joined(operands, ",\n        ")));
    field("places", std::format("{{{}}}", joined(places, ", ")));
    if (layout.in_place != 0 && trial_.node().input(0).shape == trial_.node().output().shape)
      field("in_place", "1");
  }

  void add_model(const Buffer& file, size_t all_tensor_bytes) {
    field("model", bytes("model", DataType::UINT8, file.bytes()));
    std::vector<std::string> inputs;
    inputs.reserve(trial_.graph.inputs.size());
    for (const int32_t index : trial_.graph.inputs) inputs.push_back(tensor_bytes(index));
    list("inputs", "input_count", "litecheck_bytes", inputs);
    add_later_feeds();
    field("tensor_bytes", std::to_string(all_tensor_bytes));
    field("tensor_count", std::to_string(trial_.graph.tensors.size()));
  }

  [[nodiscard]] std::string finish(std::string_view name) const {
    return std::format("{}static const lct_case {} = {{\n    .name = {}{}}};\n", text_, prefix_,
                       c_string(name), fields_);
  }

 private:
  void field(std::string_view name, std::string_view value) {
    fields_ += std::format(",\n    .{} = {}", name, value);
  }

  void add_later_feeds() {
    const Subgraph& graph = trial_.graph;
    if (graph.later_feeds.empty()) return;
    std::vector<std::string> items;
    const auto add = [&](DataType type, ByteSpan values) {
      items.push_back(bytes(std::format("later{}", items.size()), type, values));
    };
    for (const std::vector<Feed>& feeds : graph.later_feeds) {
      for (const auto& [index, feed] : std::views::zip(graph.inputs, feeds))
        add(graph.tensor(index).type, feed.data.bytes());
      for (const Feed& feed : feeds) add(DataType::INT32, Buffer::copy_of(feed.shape).bytes());
    }
    // So that a model without inputs has a list too.
    add(DataType::UINT8, {});
    list("later", "later_count", "litecheck_bytes", items, graph.later_feeds.size());
  }

  void list(std::string_view name, std::string_view count_name, std::string_view type,
            const std::vector<std::string>& items, std::optional<size_t> count = std::nullopt) {
    if (items.empty()) return;
    text_ += std::format("static const {} {}_{}[] = {{{}}};\n", type, prefix_, name,
                         joined(items, ",\n    "));
    field(name, std::format("{}_{}", prefix_, name));
    field(count_name, std::to_string(count.value_or(items.size())));
  }

  // Defines it once, and returns its name. C has no empty arrays.
  std::string array(std::string_view label, DataType type, ByteSpan values) {
    if (values.empty()) return "NULL";
    std::string name = std::format("{}_{}", prefix_, label);
    if (defined_.insert(name).second) {
      text_ += c_array(name, is_numeric(type) ? type : DataType::UINT8, values);
    }
    return name;
  }

  std::string bytes(std::string_view label, DataType type, ByteSpan values) {
    return std::format("{{{}, {}}}", array(label, type, values), values.size());
  }

  std::string tensor_bytes(int32_t index) {
    const Tensor& tensor = trial_.graph.tensor(index);
    return bytes(std::format("tensor{}", index), tensor.type, tensor.data.bytes());
  }

  std::string allowed(size_t index, const oracle::ExpectedOutput& output) {
    const DataType type = is_float(output.type) ? DataType::FLOAT32 : output.type;
    std::vector<double> lows;
    std::vector<double> highs;
    for (size_t i = 0; i < output.exact.size(); ++i) {
      const auto [low, high] = oracle::allowed_values(output, i);
      lows.push_back(is_float(type) ? float_towards(low, INFINITY) : low);
      highs.push_back(is_float(type) ? float_towards(high, -INFINITY) : high);
    }
    const auto limits = [&](std::string_view side, const std::vector<double>& values) {
      return array(std::format("{}{}", side, index), type, from_doubles(type, values).bytes());
    };
    // A double cannot hold every int64.
    const bool is_wide = output.type == DataType::INT64;
    const std::string low =
        is_wide ? array(std::format("low{}", index), output.type, output.bytes.bytes())
                : limits("low", lows);
    return std::format("{{{}, {}, {}, {{{}}}, {}, {}}}",
                       c_type_constant(static_cast<int32_t>(output.type)), lows.size(),
                       output.shape.size(),
                       joined(output.shape.empty() ? Shape{0} : output.shape, ", "), low,
                       is_wide ? low : limits("high", highs));
  }

  std::string prefix_;
  const oracle::Trial& trial_;
  std::string text_;
  std::string fields_;
  std::set<std::string> defined_;
};

Result<kernels::Plan> kernel_call_for(const oracle::Trial& trial) {
  LITECHECK_REQUIRE(trial.graph.later_feeds.empty(), "a kernel-level call is one invocation");
  return lower(trial.graph);
}

// An editor may have left a byte order mark, which is legal only at the start of a file.
std::string without_our_include(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string rest;
  for (const std::string_view line : split_lines(source)) {
    const bool is_ours = trimmed(line).starts_with('#') && line.contains("include") &&
                         line.contains("litecheck/target.h");
    if (!is_ours) rest += std::string(line) + '\n';
  }
  return rest;
}

}  // namespace

bool CProgram::can_take(const oracle::Trial& trial) const {
  // The program holds one interval for each value.
  const bool has_ties = trial.expectation.given &&
                        (trial.graph.operators.size() > 1 || oracle::has_ties(trial.node()));
  return !has_ties && (levels_.model || kernel_call_for(trial).has_value());
}

Status CProgram::add(std::string_view name, const oracle::Trial& trial, const BufferLayout& layout,
                     const Origin& origin) {
  const Result<kernels::Plan> plan = kernel_call_for(trial);
  if (!levels_.model) LITECHECK_TRY(plan);
  LITECHECK_REQUIRE(can_take(trial),
                    "it has several right answers, which an exported test cannot hold");
  size_t tensor_bytes = 0;
  for (const Tensor& tensor : trial.graph.tensors) tensor_bytes += tensor.byte_size();
  // Each byte takes at least two letters.
  LITECHECK_REQUIRE(cases_.size() + 2 * tensor_bytes <= kMaxSourceBytes,
                    "the test would be over 256 MiB of source; export fewer or smaller cases");

  CaseWriter writer(count_++, trial);
  writer.add_origin(origin);
  writer.add_outputs();
  size_t bytes = 0;
  if (plan && levels_.kernel) {
    writer.add_call(*plan, layout);
    bytes = 2 * tensor_bytes + 3 * sizeof(int32_t) * plan->mantissas.size();
  }
  if (levels_.model) {
    const Buffer file = origin.file.empty() ? write_model(trial.graph) : origin.file;
    writer.add_model(file, tensor_bytes);
    // The inputs are copied between guards, beside an arena that may hold them again.
    bytes = std::max(
        bytes, file.size() + 2 * tensor_bytes + kBytesAroundAnInput * trial.graph.inputs.size());
  }
  cases_ += writer.finish(name);
  has_sequences_ |= !trial.graph.later_feeds.empty();
  largest_case_bytes_ = std::max(largest_case_bytes_, bytes + kPlacementBytes);
  return {};
}

std::string CProgram::source(std::string_view plugin_source) const {
  std::string cases = cases_ + "\nstatic const lct_case* const lct_cases[] = {";
  for (size_t i = 0; i < count_; ++i)
    cases += std::format("{}&lct{},", i % 10 == 0 ? "\n    " : " ", i);
  cases += std::format("\n}};\n#define LCT_LARGEST_CASE_BYTES {}", largest_case_bytes_);

  if (has_sequences_) cases += "\n#define LCT_HAS_SEQUENCES";

  constexpr std::string_view kMark = "/* LITECHECK_CASES */";
  std::string runner = without_our_include(kRunnerText.substr(kRunnerText.find("#include")));
  runner.replace(runner.find(kMark), kMark.size(), cases);
  return std::format("{}\n{}\n{}{}", kIntroduction, kTargetHeaderText, runner,
                     plugin_source.empty() ? "" : '\n' + without_our_include(plugin_source));
}

}  // namespace litecheck::harness
