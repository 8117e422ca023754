#pragma once

#include <memory>

#include "harness/measure/power/plain_kernel.h"
#include "model/outcome.h"

namespace litecheck::harness::power {

// For the tables of faults.
using DataType::FLOAT32, DataType::INT16, DataType::INT32, DataType::INT8, DataType::UINT8;

// What a run needs beyond the defaults to show a fault.
enum class Setting : uint8_t {
  kDefault,
  kAllTiers,
  kFailOnRefusal,
};

using KernelMaker = std::unique_ptr<Kernel> (*)();
template <typename Faulty>
std::unique_ptr<Kernel> plant() {
  return std::make_unique<Faulty>();
}

class Layer;

struct Fault {
  // F and S are faults that libraries have shipped, and X ones made up here. B ones are blind.
  std::string_view id;
  std::string_view mistake;
  KernelMaker make;
  std::vector<OpCode> ops;
  std::vector<DataType> types;
  // What a case needs to show it, as far as conditions can say. Only the scoring reads this.
  std::string_view needs{};
  Setting setting = Setting::kDefault;
  // The checks that its Prepare lacks, each as a part of the reason that the oracle would give.
  std::vector<std::string_view> unchecked{};
  // Whether no case of 64 input values shows it.
  bool needs_large_case = false;
  // Whether the harness places and guards its buffers, as it does for a plug-in.
  bool is_guarded = false;
  // What --match must name, for a fault that stays inside the bounds.
  std::string_view rule{};
  // In the place of `make`, for a blind fault: what it does to a run of the reference kernels.
  void (*alter)(Layer& layer) = nullptr;

  [[nodiscard]] bool is_blind() const { return alter != nullptr; }
};

// The same fault with one property changed.
inline Fault large(Fault fault) {
  fault.needs_large_case = true;
  return fault;
}
inline Fault guarded(Fault fault) {
  fault.is_guarded = true;
  return fault;
}
inline Fault held_to(std::string_view rule, Fault fault) {
  fault.rule = rule;
  return fault;
}
inline Fault lacking(std::vector<std::string_view> checks, Fault fault) {
  fault.setting = Setting::kAllTiers;
  fault.unchecked = std::move(checks);
  return fault;
}

// The plain kernels of a family of ops, written as faults without a mistake, and their faults.
struct Family {
  std::vector<Fault> plain;
  std::vector<Fault> faults;
};
// All families together. Faults are in order of id.
const Family& catalog();

// Prepares and evaluates the kernel. A trap comes back as a crash.
Outcome run_planted(const Fault& fault, const Subgraph& graph,
                    Arithmetic arithmetic = Arithmetic::kDouble);

}  // namespace litecheck::harness::power
