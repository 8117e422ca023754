#include "fuzz/tool/signature.h"

#include <array>
#include <format>
#include <optional>

#include "fuzz/target.h"
#include "model/log_text.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

constexpr size_t kMaxFrames = 12;
constexpr size_t kMaxFunctionBytes = 100;

struct Frame {
  std::string function;
  // From the project's root.
  std::string file;
  std::string line;
};

std::string_view from_project_root(std::string_view path) {
  size_t start = std::string_view::npos;
  for (const std::string_view folder :
       {"/cases/", "/fuzz/", "/harness/", "/kernels/", "/model/", "/oracle/"}) {
    const size_t found = path.rfind(folder);
    if (found != std::string_view::npos && (start == std::string_view::npos || found > start))
      start = found;
  }
  const bool is_ours = start != std::string_view::npos && !path.starts_with("/usr/");
  return is_ours ? path.substr(start + 1) : "";
}

// "#3 0x55d1 in relu<int> /src/kernels/ops/relu.cc:12:5"
std::optional<Frame> parse_frame(std::string_view line) {
  const size_t function = line.find(" in ");
  size_t place = line.find(" /", function);
  if (place == std::string_view::npos) place = line.rfind(' ');
  if (function == std::string_view::npos || place <= function + 4) return std::nullopt;
  const std::string_view location = from_project_root(line.substr(place + 1));
  const size_t colon = location.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view numbers = location.substr(colon + 1);
  return Frame{
      printable_line(line.substr(function + 4, std::min(place - function - 4, kMaxFunctionBytes))),
      printable_line(location.substr(0, colon)),
      printable_line(numbers.substr(0, numbers.find(':')))};
}

// Only the first stack: later ones say where the memory came from.
std::vector<Frame> first_stack(std::string_view log) {
  std::vector<Frame> frames;
  bool has_started = false;
  for (const std::string_view line : split_lines(log)) {
    const bool is_frame = trimmed(line).starts_with('#') && line.contains(" 0x");
    if (has_started && !is_frame) break;
    has_started = is_frame;
    const std::optional<Frame> frame = is_frame ? parse_frame(line) : std::nullopt;
    const bool is_plumbing = frame && (frame->function.contains("report_failure") ||
                                       frame->function.contains("on_alarm"));
    if (frame && !is_plumbing && frames.size() < kMaxFrames) frames.push_back(*frame);
  }
  return frames;
}

}  // namespace

Diagnosis diagnose(std::string_view log) {
  Diagnosis diagnosis{.kind = "crash",
                      .signature = "",
                      .detail = printable_line(litecheck::diagnosis(log)),
                      .stack = {}};
  const std::vector<Frame> frames = first_stack(log);
  for (const Frame& frame : frames) {
    diagnosis.stack.push_back(std::format("{} {}:{}", frame.function, frame.file, frame.line));
  }
  if (const size_t mark = log.find(harness::kFailureMark); mark != std::string_view::npos) {
    const std::vector<std::string_view> lines =
        split_lines(log.substr(mark + harness::kFailureMark.size()));
    diagnosis.kind = "check";
    diagnosis.signature = lines.empty() ? "" : printable_line(lines[0]);
    diagnosis.detail = lines.size() < 2 ? "" : printable_line(lines[1]);
    return diagnosis;
  }
  if (log.contains("out-of-memory") || log.contains("allocation-size-too-big"))
    diagnosis.kind = "out of memory";
  if (log.contains("LeakSanitizer: detected")) diagnosis.kind = "leak";
  if (log.contains("timeout after")) {
    // A hang is caught anywhere in its loop, or in a helper that the loop calls.
    const auto body = std::ranges::find_if(
        frames, [](const Frame& frame) { return frame.file.ends_with(".cc"); });
    diagnosis.kind = "timeout";
    diagnosis.signature = "timeout" + (body == frames.end() ? "" : " in " + body->file);
    diagnosis.detail = "";
    return diagnosis;
  }
  // Lines, not names: the instances of one template have different names. A header is followed out
  // to its caller, as many share it.
  diagnosis.signature = diagnosis.kind;
  for (const Frame& frame : frames) {
    diagnosis.signature +=
        std::format(" {} {}:{}", &frame == frames.data() ? "at" : "from", frame.file, frame.line);
    if (frame.file.ends_with(".cc")) break;
  }
  if (frames.empty()) diagnosis.signature += ' ' + without_numbers(diagnosis.detail);
  return diagnosis;
}

}  // namespace litecheck::fuzz
