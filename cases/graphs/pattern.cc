#include "cases/graphs/pattern.h"

#include <map>
#include <ranges>
#include <sstream>

#include "model/text.h"
#include "oracle/rule.h"

namespace litecheck::cases {
namespace {

// OP stands for any op, and N for a number.
constexpr auto kForms = std::to_array<std::string_view>(
    {"OP feeds OP", "OP feeds both operands of OP", "OP feeds operand N of OP",
     "OP feeds several operators", "OP feeds an output too", "OP has a constant operand",
     "it is invoked again", "an input is resized"});

std::string place_text(OpCode reader, std::span<const size_t> places) {
  if (places.size() > 1) return "both operands of ";
  const oracle::Rule* rule = oracle::find_rule(reader);
  return places[0] == (rule == nullptr ? 0 : rule->operands.data_index())
             ? ""
             : std::format("operand {} of ", places[0]);
}

bool has_constant_data(const Node& node) {
  const oracle::Rule* rule = oracle::find_rule(node.code());
  return rule != nullptr &&
         std::ranges::any_of(std::views::iota(size_t{0}, node.input_count()), [&](size_t i) {
           return node.has_input(i) && node.input(i).is_constant &&
                  rule->operands[i].role == Role::kData;
         });
}

std::vector<std::string> clauses_of(const Case& test, bool names_places) {
  const Subgraph& graph = test.model.main();
  std::vector<std::string> clauses;
  const auto add = [&](std::string clause) {
    if (!std::ranges::contains(clauses, clause)) clauses.push_back(std::move(clause));
  };
  std::map<int32_t, size_t> writers;
  std::map<int32_t, size_t> reader_counts;
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const Operator& op = graph.operators[step];
    std::map<int32_t, std::vector<size_t>> places;
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      if (writers.contains(op.inputs[i])) places[op.inputs[i]].push_back(i);
    }
    for (const auto& [tensor, where] : places) {
      const std::string writer = op_name(graph.operators[writers[tensor]].code);
      add(std::format("{} feeds {}{}", writer, names_places ? place_text(op.code, where) : "",
                      op_name(op.code)));
      if (++reader_counts[tensor] == 2) add(writer + " feeds several operators");
      if (std::ranges::contains(graph.outputs, tensor)) add(writer + " feeds an output too");
    }
    if (has_constant_data({graph, step})) add(op_name(op.code) + " has a constant operand");
    for (const int32_t output : op.outputs) writers[output] = step;
  }
  if (test.invocations.size() > 1) add("it is invoked again");
  if (std::ranges::any_of(test.invocations, [&](const Invocation& one) {
        return one.shapes != test.invocations[0].shapes;
      }))
    add("an input is resized");
  return clauses;
}

Result<std::string> parse_clause(std::string_view text) {
  std::vector<std::string> words;
  std::vector<std::string> form;
  std::istringstream stream{lower_case(text)};
  for (std::string word; stream >> word;) {
    const std::optional<OpCode> op = parse_op(word);
    const std::optional<uint32_t> number = parse_number<uint32_t>(word);
    words.push_back(op ? op_name(*op) : number ? std::to_string(*number) : word);
    form.push_back(op ? "OP" : number ? "N" : word);
  }
  LITECHECK_REQUIRE(std::ranges::contains(kForms, joined(form, " ")),
                    "'{}' is no clause of a pattern; their forms are: {}",
                    printable_line(trimmed(text)), joined(kForms, "; "));
  return joined(words, " ");
}

}  // namespace

std::vector<std::string> pattern_of(const Case& test) {
  return clauses_of(test, /*names_places=*/true);
}

Result<std::vector<std::string>> parse_pattern(std::string_view text) {
  std::vector<std::string> clauses;
  for (const auto part : std::views::split(text, ',')) {
    Result<std::string> clause = parse_clause(std::string_view(part));
    LITECHECK_TRY(clause);
    clauses.push_back(std::move(*clause));
  }
  LITECHECK_REQUIRE(!clauses.empty(), "a pattern is empty");
  return clauses;
}

bool has_pattern(const Case& test, std::span<const std::string> clauses) {
  std::vector<std::string> own = pattern_of(test);
  own.append_range(clauses_of(test, /*names_places=*/false));
  return std::ranges::all_of(
      clauses, [&](const std::string& clause) { return std::ranges::contains(own, clause); });
}

}  // namespace litecheck::cases
