#include "model/case_outputs.h"

namespace litecheck {

size_t count_with(const Case& test, OutputList list) {
  const auto lacks_it = [&](const Invocation& one) { return (one.*list).empty(); };
  return static_cast<size_t>(std::ranges::find_if(test.invocations, lacks_it) -
                             test.invocations.begin());
}

std::vector<Buffer> gather_outputs(const Case& test, OutputList list) {
  std::vector<Buffer> outputs;
  for (const Invocation& one : std::span(test.invocations).first(count_with(test, list)))
    outputs.append_range(one.*list);
  return outputs;
}

void spread_outputs(std::span<const Buffer> outputs, OutputList list, Case& test) {
  const size_t count = outputs.size() / test.invocations.size();
  for (size_t i = 0; i < test.invocations.size(); ++i)
    (test.invocations[i].*list).assign_range(outputs.subspan(i * count, count));
}

}  // namespace litecheck
