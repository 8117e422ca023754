#include <cstdio>

#include "fuzz/target.h"

namespace litecheck::fuzz {

// Each is defined in a file of its own under targets/.
FuzzTarget model_bytes_target(std::string_view name);
FuzzTarget quantization_target();
FuzzTarget conformance_target();
FuzzTarget graphs_target();
FuzzTarget parsers_target();

std::span<const FuzzTarget> all_targets() {
  static const std::array kTargets{
      model_bytes_target("model_bytes"),
      model_bytes_target("structured"),  // The same checks; its fuzzer has the mutator.
      quantization_target(),
      conformance_target(),
      graphs_target(),

      parsers_target(),
  };
  return kTargets;
}

const FuzzTarget* find_target(std::string_view name) {
  const auto target = std::ranges::find(all_targets(), name, &FuzzTarget::name);
  return target == all_targets().end() ? nullptr : &*target;
}

}  // namespace litecheck::fuzz
