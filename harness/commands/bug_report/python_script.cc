#include "harness/commands/bug_report/python_script.h"

#include "bug_report_texts.h"
#include "harness/commands/export/c_program.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

constexpr auto kPythonRuntimes = std::to_array<PythonRuntime>({
    {"litert:ref", "LiteRT's reference kernels", python_texts::run_litert,
     "load(MODEL, OpResolverType.BUILTIN_REF)"},
    {"litert:builtin", "LiteRT's optimized kernels", python_texts::run_litert,
     "load(MODEL, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)"},
    {"litert:xnnpack", "LiteRT with XNNPACK", python_texts::run_litert,
     "load(MODEL, OpResolverType.BUILTIN)"},
    {"litert:gpu", "LiteRT's GPU delegate", python_texts::run_gpu, "load(MODEL)"},
    {"tflm", "TFLite Micro", python_texts::run_tflm, "load(MODEL)"},
});

constexpr size_t kScriptWidth = 96;

using Lines = std::vector<std::string>;

std::string python_list(size_t count, const std::function<std::string(size_t)>& item) {
  std::string text = "[";
  size_t line_start = 0;
  for (size_t i = 0; i < count; ++i) {
    const std::string next = item(i);
    if (i > 0) text += ',';
    if (text.size() + next.size() - line_start > kScriptWidth - 16) {
      line_start = text.size();
      text += "\n       ";
    }
    text += i > 0 ? ' ' + next : next;
  }
  return text + ']';
}

std::string python_values(DataType type, const Buffer& data) {
  return python_list(data.size() / value_size(type), [&](size_t i) {
    const std::string text = element_text(type, data, i);
    return text == "-0" ? "-0.0" : text;
  });
}

std::string python_array(DataType type, const Shape& shape, const Buffer& data) {
  // A bool may hold any byte.
  const DataType stored = type == DataType::COMPLEX64 ? DataType::FLOAT32
                          : type == DataType::BOOL    ? DataType::UINT8
                                                      : type;
  return std::format("np.array({}, \"{}\"){}.reshape({})", python_values(type, data),
                     type_name(stored),
                     stored == type ? "" : std::format(".view(\"{}\")", type_name(type)), shape);
}

std::string python_limits(const oracle::ExpectedOutput& output, double oracle::Interval::* end) {
  // A double cannot hold every int64.
  if (output.type == DataType::INT64) return python_values(output.type, output.bytes);
  return python_list(output.exact.size(), [&](size_t i) {
    return std::format("{}", oracle::allowed_values(output, i).*end);
  });
}

// Where what is right depends on the other outputs, intervals may miss the fault.
Lines check_for_seen_answer(const Observation& seen) {
  const oracle::Expectation& expectation = seen.loaded.trial.expectation;
  Lines lines{"# No list of intervals holds just the right answers here. This is the wrong one:",
              "WRONG = ["};
  for (const auto& [output, data] :
       std::views::zip(expectation.outputs, seen.result.outcome.outputs))
    lines.push_back(std::format("    {},", python_array(output.type, output.shape, data)));
  lines.append_range(
      Lines{"]", "if all(np.array_equal(*pair, equal_nan=True) for pair in zip(outputs, WRONG)):",
            std::format("    sys.exit(\"{}it gives the wrong answer above\")", kScriptFailed)});
  return lines;
}

Lines invocations_and_checks(const PythonRuntime& runtime, const Observation& seen) {
  const Subgraph& graph = seen.loaded.test.model.main();
  const oracle::Expectation& expectation = seen.loaded.trial.expectation;
  Lines lines{std::format("loaded = {}", runtime.load_call)};
  for (const auto& [step, invocation] : std::views::enumerate(seen.loaded.test.invocations)) {
    lines.push_back(std::format("outputs {}= invoke(", step == 0 ? "" : "+"));
    lines.emplace_back("    loaded,");
    for (const auto& [index, shape, data] :
         std::views::zip(graph.inputs, invocation.shapes, invocation.inputs))
      lines.push_back(std::format("    {},", python_array(graph.tensor(index).type, shape, data)));
    lines.emplace_back(")");
  }
  if (expectation.tier == oracle::Tier::kMalformed)
    lines.push_back(std::format("sys.exit(\"{}it ran a malformed model\")", kScriptFailed));
  if (!oracle::has_one_answer(expectation.tier)) return lines;

  // Wherever an exported test could hold them.
  const bool has_intervals = CProgram(CProgram::Levels{}).can_take(seen.loaded.trial);
  for (const auto& [index, output] : std::views::enumerate(expectation.outputs)) {
    lines.push_back(std::format("expect(outputs[{}], shape={}", index, output.shape));
    lines.back() += !has_intervals ? ")"
                                   : std::format(",\n       low={},\n       high={})",
                                                 python_limits(output, &oracle::Interval::low),
                                                 python_limits(output, &oracle::Interval::high));
  }
  if (expectation.given && seen.has_wrong_values()) lines.append_range(check_for_seen_answer(seen));
  return lines;
}

// The imports of all parts come first, each once.
std::string merged_modules(std::initializer_list<std::string_view> parts) {
  std::set<std::pair<bool, std::string_view>> imports;
  Lines bodies;
  for (const std::string_view part : parts) {
    std::string body;
    for (const std::string_view line : split_lines(part)) {
      if (line.starts_with("import ") || line.starts_with("from ")) {
        imports.emplace(line.starts_with("from "), line);
      } else {
        body += std::string(line) + '\n';
      }
    }
    bodies.emplace_back(trimmed(body));
  }
  return std::format("{}\n\n{}\n", joined(std::views::values(imports), "\n"),
                     joined(bodies, "\n\n\n"));
}

}  // namespace

const PythonRuntime* find_python_runtime(std::string_view target) {
  const auto* row = std::ranges::find(kPythonRuntimes, target, &PythonRuntime::target);
  return row == kPythonRuntimes.end() ? nullptr : row;
}

std::optional<std::string> python_script(const PythonRuntime& runtime, const Observation& seen,
                                         Seconds timeout) {
  const Subgraph& graph = seen.loaded.test.model.main();
  const auto can_spell = [&](int32_t index) { return has_values(graph.tensor(index).type); };
  if (!std::ranges::all_of(graph.inputs, can_spell) ||
      !std::ranges::all_of(graph.outputs, can_spell))
    return std::nullopt;

  std::string steps = joined(invocations_and_checks(runtime, seen), "\n");
  if (!oracle::has_one_answer(seen.loaded.trial.expectation.tier)) {
    steps = "try:\n    " + joined(split_lines(steps), "\n    ") +
            "\nexcept (RuntimeError, ValueError) as refusal:\n"
            "    print(\"It refused the model, as it may:\", refusal)";
  }
  const bool has_non_finite = steps.contains("inf") || steps.contains("nan");
  const std::string main = std::format(
      R"py(import base64
import platform
{}
MODEL = base64.b64decode("""
{}""")

print(VERSION, "on", platform.machine(), "with Python", platform.python_version(), flush=True)
{}{}
print("PASSED"))py",
      has_non_finite ? "from math import inf, nan" : "", base64_lines(seen.loaded.file.bytes()),
      seen.kind() == FailureKind::kTimeout
          ? std::format("import signal\nsignal.setitimer(signal.ITIMER_REAL, {})  # Ends a hang.\n",
                        timeout.count())
          : "",
      steps);
  return merged_modules({runtime.functions, python_texts::expect, main});
}

std::string base64_lines(ByteSpan bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (const auto line : std::views::chunk(bytes, kScriptWidth / 4 * 3)) {
    for (const auto group : std::views::chunk(line, 3)) {
      uint32_t bits = 0;
      for (const auto [place, byte] : std::views::enumerate(group))
        bits |= uint32_t{byte} << (16 - 8 * place);
      for (size_t i = 0; i < 4; ++i)
        text += i <= group.size() ? kDigits[(bits >> (18 - 6 * i)) & 63] : '=';
    }
    text += '\n';
  }
  return text;
}

}  // namespace litecheck::harness
