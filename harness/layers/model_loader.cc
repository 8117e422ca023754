#include "harness/layers/model_loader.h"

#include "harness/case_loader.h"
#include "harness/layers/npy.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

Status feed_user_inputs(Model& model, const std::vector<std::string>& paths, const Limits& limits) {
  LITECHECK_REQUIRE(paths.size() == model.inputs.size(),
                    "the model has {} inputs and got {}; give --input once for each, in order",
                    model.inputs.size(), paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    Tensor& input = model.tensor(model.inputs[i]);
    Result<Buffer> data = read_file(paths[i], max_file_bytes(limits));
    if (data) data = read_input_data(data->bytes(), input);
    LITECHECK_REQUIRE(data, "--input {}: {}", printable_line(paths[i]), data.error());
    input.data = *data;
  }
  return {};
}

}  // namespace

void generate_data(Tensor& tensor, cases::Random& random) {
  if (!is_numeric(tensor.type)) {
    tensor.data = Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
    return;
  }
  // Plain integers are mostly indices, counts or divisors.
  const CodeRange range = is_quantized(tensor.type) ? code_range(tensor.type) : CodeRange{1, 100};
  std::vector<double> values(tensor.count());
  for (double& value : values) {
    value = tensor.type == DataType::FLOAT32
                ? static_cast<double>(random.below(1 << 24)) * 0x1p-23 - 1
                : range.min + static_cast<double>(random.below(
                                  static_cast<uint64_t>(int64_t{range.max} - range.min + 1)));
  }
  tensor.data = from_doubles(tensor.type, values);
}

Result<Model> load_model(const ModelPlan& plan, const Limits& limits,
                         std::set<std::string>& remarks) {
  const std::string name = printable_line(plan.file.string());
  const Result<Buffer> content = read_file(plan.file, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}: {}; give a .tflite file", name, content.error());
  Result<ModelFile> file = read_model(content->bytes(), limits);
  LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
  remarks = file->deviations;
  Result<Case> stored = to_case(*file);
  Model model = stored ? std::move(stored->model) : std::move(file->model);

  for (size_t layer = 0; layer < model.operators.size(); ++layer) {
    if (oracle::find_rule(model.operators[layer].code) == nullptr) continue;
    const Status mended = mend_shapes(model, layer, limits, remarks);
    LITECHECK_REQUIRE(mended, "{}: layer {}: {}", name, layer, mended.error());
  }
  const Status sound = validate(model, limits);
  LITECHECK_REQUIRE(sound, "{}: {}", name, sound.error());
  if (!plan.inputs.empty()) {
    LITECHECK_TRY(feed_user_inputs(model, plan.inputs, limits));
  } else if (!stored) {
    cases::Random random(plan.seed);
    for (const int32_t index : model.inputs) generate_data(model.tensor(index), random);
  }
  return model;
}

}  // namespace litecheck::harness
