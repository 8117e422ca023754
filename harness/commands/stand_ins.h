#pragma once

#include <map>

#include "model/model.h"
#include "model/random.h"

namespace litecheck::harness {

// Data for the tensors of one subgraph that nothing supplies: inputs that the user did not give,
// and the results of layers that cannot be run.
class StandIns {
 public:
  StandIns(const Subgraph& graph, uint64_t seed);

  // Returns whether the data is the tensor's true value. If not, it lies over the whole range of a
  // quantized type, or in -1..1 for a float.
  bool supply(Subgraph& graph, int32_t tensor);

 private:
  // By tensor: the values that the file itself gives away.
  std::map<int32_t, Buffer> shapes_;
  Random random_;
};

}  // namespace litecheck::harness
