#include "oracle/movers.h"

#include <numeric>

#include "oracle/values.h"

namespace litecheck::oracle {

Sources in_order(const Node& node, size_t output) {
  Sources sources(node.output(output).count());
  std::iota(sources.begin(), sources.end(), 0);
  return sources;
}

RealOutputs move_data(const Node& node, IndexMap* map) {
  const OperandList& operands = find_rule(node.code())->operands;
  return with_type(node.output().type, [&]<typename T>(T) {
    // The zero comes first, so that kZero needs no test.
    std::vector<T> elements{static_cast<T>(origin_of(node.output()))};
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (node.has_input(i) && operands[i].role == Role::kData)
        elements.append_range(node.input(i).data.as<T>());
    }
    RealOutputs outputs(node.output_count());
    for (size_t output = 0; output < outputs.size(); ++output) {
      const Sources sources = map(node, output);
      outputs[output].stored = Buffer::make<T>(sources.size(), [&](std::span<T> values) {
        for (size_t i = 0; i < values.size(); ++i)
          values[i] = elements[static_cast<size_t>(sources[i] - kZero)];
      });
    }
    return outputs;
  });
}

}  // namespace litecheck::oracle
