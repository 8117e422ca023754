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
// The runner's guards and alignment, for all of a usual call's buffers, and for each further one.
constexpr size_t kPlacementBytes = 8192;
constexpr size_t kBytesAroundAnOperand = 1024;
constexpr size_t kBytesAroundAnInput = 544;

constexpr std::string_view kIntroduction =
    R"(/* A self-contained test, written by `litecheck export`.
 *
 *   cc -std=c99 this_file.c your_plugin.c -lm && ./a.out
 *
 * It calls `litecheck_plugin`, which the header below describes; that may also be defined at the end
 * of this file. The exit status is 1 if a case fails, else 2 (PARTLY CHECKED) if a case from a
 * file or a named kernel was not run, or no value was judged, else 0.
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
    if (const size_t later = trial_.graph.later_feeds.size(); later > 0)
      field("later_count", std::to_string(later));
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

  // Returns how many operands it has.
  size_t add_call(const kernels::Plan& plan, const BufferLayout& layout) {
    text_ += std::format("static const litecheck_params {}_params = {};\n", prefix_,
                         c_initializer(plan.params));
    field("params", std::format("&{}_params", prefix_));
    field("kernel_type", c_type_constant(static_cast<int32_t>(declared_type(plan.params))));
    std::vector<std::string> operands;
    const std::vector<Piece> pieces = pieces_of(trial_.node(), plan, /*scratch_bytes=*/1);
    for (size_t slot = 0; slot < pieces.size(); ++slot) {
      if (pieces[slot].role != Piece::Role::kAbsent)
        operands.push_back(operand(slot, pieces[slot], layout));
    }
    list("operands", "operand_count", "lct_operand", operands);
    if (layout.in_place != 0 && allows_in_place(plan.params)) field("in_place", "1");
    if (has_same_operand(trial_.node())) field("has_same_operand", "1");
    if (is_unusual_form(plan.params)) field("is_unusual", "1");
    return operands.size();
  }

  void add_preconditions(const KernelRoster& roster) {
    std::vector<std::string> items;
    for (const RosterEntry& kernel : roster) {
      if (kernel.when.empty() || !kernel.is_for(trial_)) continue;
      std::string item =
          std::format("{{{}, {:d}}}", c_exact_string(kernel.when), kernel.admits(trial_));
      if (!std::ranges::contains(items, item)) items.push_back(std::move(item));
    }
    list("preconditions", "precondition_count", "lct_precondition", items);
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

  // The array of a given operand, which is a tensor's own where it can be.
  std::string values_of(size_t slot, const Piece& piece) {
    const Subgraph& graph = trial_.graph;
    const std::string label = std::format("operand{}", slot);
    if (piece.feed && !graph.later_feeds.empty()) {
      std::vector<uint8_t> all(piece.data, piece.data + piece.size);
      for (const std::vector<Feed>& feeds : graph.later_feeds)
        all.append_range(feeds[*piece.feed].data.bytes());
      return array(label, graph.tensor(graph.inputs[*piece.feed]).type, all);
    }
    for (const auto& [index, tensor] : std::views::enumerate(graph.tensors)) {
      if (tensor.data.bytes().data() == piece.data && tensor.data.size() == piece.size)
        return array(std::format("tensor{}", index), tensor.type, tensor.data.bytes());
    }
    const DataType type = slot == kernels::slot::kSecond         ? trial_.node().output().type
                          : slot == kernels::slot::kFilterScales ? DataType::FLOAT32
                                                                 : DataType::INT32;
    return array(label, type, {piece.data, piece.size});
  }

  std::string operand(size_t slot, const Piece& piece, const BufferLayout& layout) {
    using enum Piece::Role;
    const std::string_view role = piece.role == kOutput    ? "OUTPUT"
                                  : piece.role == kScratch ? "SCRATCH"
                                  : piece.role == kState   ? "STATE"
                                  : piece.feed             ? "FED"
                                                           : "GIVEN";
    return std::format("{{{}, LCT_{}, {}, {}, {}, {}, {}}}", slot, role, piece.element_size,
                       layout.places[piece.slot],
                       piece.role == kInput ? values_of(slot, piece) : "NULL",
                       piece.role == kScratch ? 0 : piece.size, piece.first_byte);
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
    list("later", "", "litecheck_bytes", items);
  }

  void list(std::string_view name, std::string_view count_name, std::string_view type,
            const std::vector<std::string>& items) {
    if (items.empty()) return;
    text_ += std::format("static const {} {}_{}[] = {{{}}};\n", type, prefix_, name,
                         joined(items, ",\n    "));
    field(name, std::format("{}_{}", prefix_, name));
    if (!count_name.empty()) field(count_name, std::to_string(items.size()));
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
  return !has_ties && (levels_.model || lower(trial.graph).has_value());
}

Status CProgram::add(std::string_view name, const oracle::Trial& trial, const BufferLayout& layout,
                     const Origin& origin) {
  const Result<kernels::Plan> plan = lower(trial.graph);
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
    const size_t operands = writer.add_call(*plan, layout);
    writer.add_preconditions(roster_);
    bytes = 2 * tensor_bytes + 3 * sizeof(int32_t) * plan->mantissas.size() +
            kBytesAroundAnOperand * (std::max<size_t>(operands, 8) - 8);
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

  return std::format("{}{}{}{}\n{}{}", kIntroduction, kTargetHeaderText, kCaseTypesText, cases,
                     kRunnerText,
                     plugin_source.empty() ? "" : '\n' + without_our_include(plugin_source));
}

}  // namespace litecheck::harness
