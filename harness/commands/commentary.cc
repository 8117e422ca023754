#include "harness/commands/commentary.h"

#include "model/text.h"

namespace litecheck::harness {
namespace {

std::string rough_time(Seconds time) {
  const double seconds = time.count();
  if (seconds < 100) return std::format("{:.0f} s", seconds);
  if (seconds < 6000) return std::format("{:.0f} min", seconds / 60);
  return std::format("{:.0f} h", seconds / 3600);
}

}  // namespace

void Commentary::introduce(std::string_view in_full) {
  if (!settings_.pace->is_slow()) return;
  std::string text = "slow     ";
  const Seconds case_time = settings_.pace->case_time();
  if (case_time > Seconds{0})
    text += std::format("the first cases took about {:.0f} ms each, so ", 1000 * case_time.count());
  if (settings_.is_fitted()) {
    text += std::format("the run is fitted to --time {:g}; {} runs it in full",
                        settings_.time_limit().value_or(Seconds{0}).count(), in_full);
  } else {
    text += "findings are shown as they come";
  }
  progress_.print_line(text);
}

void Commentary::show_progress(std::string text, double done) {
  if (const std::optional<Seconds> left = settings_.time_left()) {
    text += std::format(", {} left at most", rough_time(*left));
  } else if (settings_.pace->is_slow() && done > 0) {
    const Seconds so_far = std::chrono::steady_clock::now() - start_;
    text += std::format(", about {} left", rough_time(so_far * (1 - done) / done));
  }
  progress_.show(text);
}

void Commentary::show_failure(OpCode op, DataType type, const Judgement& judgement) {
  show_once("found", op, type, judgement.symptom.kind, judgement.detail);
}

void Commentary::show_finding(const Finding& finding) {
  const std::string where =
      finding.ops.size() > 1 ? std::format("in a graph of {} operators, ", finding.ops.size()) : "";
  show_once("found", finding.op, finding.type, finding.kind, where + finding.detail);
}

void Commentary::show_shrunk(const Finding& finding) {
  std::string text = std::format("to {} input values", finding.input_values);

  if (!finding.conditions.empty()) text += ", only when " + joined(finding.conditions, " and ");
  show_once("shrunk", finding.op, finding.type, finding.kind, text);
}

void Commentary::show_once(std::string_view label, OpCode op, DataType type, FailureKind kind,
                           std::string_view text) {
  if (!settings_.pace->is_slow()) return;
  const std::scoped_lock lock(mutex_);
  if (!shown_.emplace(label, op, kind).second) return;
  progress_.print_line(std::format("{:<8} {} {} {}: {}", label, op_name(op), type_name(type),
                                   kind_name(kind), printable_line(text)));
}

}  // namespace litecheck::harness
