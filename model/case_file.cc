#include "model/case_file.h"

#include "model/writer.h"

namespace litecheck {
namespace {

constexpr const char* kLayoutEntry = "litecheck/layout";

std::string input_entry(size_t index) { return fmt::format("litecheck/input/{}", index); }
std::string output_entry(size_t index) { return fmt::format("litecheck/output/{}", index); }

}  // namespace

Status feed_inputs(Model& model, std::span<const Buffer> inputs) {
  LITECHECK_REQUIRE(inputs.size() == model.inputs.size(), "the model has {} inputs and got {}",
                    model.inputs.size(), inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    Tensor& tensor = model.tensor(model.inputs[i]);
    LITECHECK_REQUIRE(inputs[i].size() == tensor.byte_size(),
                      "input {} ({} {}) needs {} bytes and has {}", i, type_name(tensor.type),
                      shape_text(tensor.shape), tensor.byte_size(), inputs[i].size());
    tensor.data = inputs[i];
  }
  return {};
}

Result<Case> to_case(ModelFile file) {
  Case test{.model = std::move(file.model)};
  std::vector<Buffer> inputs;
  for (size_t i = 0; i < test.model.inputs.size(); ++i) {
    const auto entry = file.metadata.find(input_entry(i));
    LITECHECK_REQUIRE(entry != file.metadata.end(),
                      "a model, but not a case file: add its input as the metadata entry {}",
                      input_entry(i));
    inputs.push_back(entry->second);
  }
  LITECHECK_TRY(feed_inputs(test.model, inputs));
  for (size_t i = 0; i < test.model.outputs.size(); ++i) {
    const auto entry = file.metadata.find(output_entry(i));
    if (entry == file.metadata.end()) continue;
    LITECHECK_REQUIRE(test.recorded.size() == i, "{} is recorded, but not {}", output_entry(i),
                      output_entry(test.recorded.size()));
    test.recorded.push_back(entry->second);
  }
  test.layout = file.metadata[kLayoutEntry];
  return test;
}

Buffer write_case(const Case& test) {
  Metadata metadata;
  for (size_t i = 0; i < test.model.inputs.size(); ++i) {
    metadata[input_entry(i)] = test.model.tensor(test.model.inputs[i]).data;
  }
  for (size_t i = 0; i < test.recorded.size(); ++i) metadata[output_entry(i)] = test.recorded[i];
  if (!test.layout.empty()) metadata[kLayoutEntry] = test.layout;
  return write_model(test.model, metadata);
}

}  // namespace litecheck
