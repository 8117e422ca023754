#pragma once

#include "harness/layers/model_check.h"

namespace litecheck::harness {

// The model with data in its inputs: the user's, those stored in a case file, or generated ones.
// Stale shapes are worked out again. What was mended goes into `remarks`.
Result<Model> load_model(const ModelPlan& plan, const Limits& limits,
                         std::set<std::string>& remarks);

// Values over the whole range of a quantized type, or -1..1 for float32.
void generate_data(Tensor& tensor, cases::Random& random);

}  // namespace litecheck::harness
