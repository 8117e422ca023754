#include "model/case_file.h"

#include "model/writer.h"

namespace litecheck {
namespace {

constexpr const char* kLayoutEntry = "litecheck/layout";

std::string entry_name(std::string_view kind, size_t index) {
  return fmt::format("litecheck/{}/{}", kind, index);
}
std::string input_entry(size_t index) { return entry_name("input", index); }

Status read_outputs(const Metadata& metadata, std::string_view kind, size_t count,
                    std::vector<Buffer>& values) {
  for (size_t i = 0; i < count; ++i) {
    const auto entry = metadata.find(entry_name(kind, i));
    if (entry == metadata.end()) continue;
    LITECHECK_REQUIRE(values.size() == i, "{} is recorded, but not {}", entry->first,
                      entry_name(kind, values.size()));
    values.push_back(entry->second);
  }
  return {};
}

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
  LITECHECK_TRY(read_outputs(file.metadata, "output", test.model.outputs.size(), test.recorded));
  LITECHECK_TRY(read_outputs(file.metadata, "wanted", test.model.outputs.size(), test.wanted));
  test.layout = file.metadata[kLayoutEntry];
  return test;
}

Buffer write_case(const Case& test) {
  Metadata metadata;
  for (size_t i = 0; i < test.model.inputs.size(); ++i) {
    metadata[input_entry(i)] = test.model.tensor(test.model.inputs[i]).data;
  }
  for (size_t i = 0; i < test.recorded.size(); ++i)
    metadata[entry_name("output", i)] = test.recorded[i];
  for (size_t i = 0; i < test.wanted.size(); ++i)
    metadata[entry_name("wanted", i)] = test.wanted[i];
  if (!test.layout.empty()) metadata[kLayoutEntry] = test.layout;
  return write_model(test.model, metadata);
}

}  // namespace litecheck
