#include "harness/case_loader.h"

#include "harness/names.h"
#include "model/case_file.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

// Room for the tables around the tensors' data.
constexpr uint64_t kMaxOverheadBytes = 64 << 20;
// About a minute of the oracle's time; the largest layers of real models have a tenth of it.
constexpr double kMaxTerms = 1e11;

Result<std::vector<fs::path>> list_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    // Archives made on macOS put a "._" file of attributes beside each real one.
    const bool is_case = lower_case(path.extension().string()) == ".tflite" &&
                         !path.filename().string().starts_with("._");
    std::error_code unreadable;
    if (is_case && !entry->is_directory(unreadable)) files.push_back(path);
  }
  LITECHECK_REQUIRE(!error, "{}", error.message());
  LITECHECK_REQUIRE(!files.empty(), "the folder has no .tflite file");
  std::ranges::sort(files);
  return files;
}

// A file may list the graph's outputs in any order; everything after this takes the operator's.
Status order_outputs(Case& test) {
  Model& model = test.model;
  const std::vector<int32_t>& outputs = model.operators[0].outputs;
  std::map<int32_t, size_t> position;
  for (size_t i = 0; i < model.outputs.size(); ++i) position[model.outputs[i]] = i;
  LITECHECK_REQUIRE(
      model.outputs.size() == outputs.size() &&
          std::ranges::all_of(outputs, [&](int32_t one) { return position.contains(one); }),
      "the graph's outputs must be those of its operator");
  for (std::vector<Buffer>* values : {&test.recorded, &test.wanted}) {
    LITECHECK_REQUIRE(values->empty() || values->size() == outputs.size(),
                      "only {} of the {} outputs are recorded", values->size(), outputs.size());
    const std::vector<Buffer> stored = *values;
    for (size_t i = 0; i < stored.size(); ++i) (*values)[i] = stored[position[outputs[i]]];
  }
  model.outputs = outputs;
  return {};
}

}  // namespace

uint64_t max_file_bytes(const Limits& limits) { return limits.tensor_bytes + kMaxOverheadBytes; }

Status mend_shapes(Model& model, size_t layer, const Limits& limits,
                   std::set<std::string>& deviations) {
  const Node node(model, layer);
  const bool was_right = oracle::check(node).has_value();
  const Result<oracle::Signature> signature = oracle::infer_shapes(model, layer);
  if (!signature) return {};
  if (!was_right) deviations.insert("a stale output shape was worked out from the inputs");
  uint64_t bytes = 0;
  for (size_t i = 0; i < node.output_count(); ++i)
    LITECHECK_TRY(account_for(node.output(i), limits, bytes));
  const double terms = signature->terms * static_cast<double>(node.output().count());
  LITECHECK_REQUIRE(terms <= kMaxTerms, "the operator adds up {:.2g} terms; the limit is {:.0g}",
                    terms, kMaxTerms);
  return {};
}

std::vector<Result<fs::path>> list_case_files(std::span<const std::string> paths) {
  std::vector<Result<fs::path>> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.emplace_back(path);
    } else if (const Result<std::vector<fs::path>> inside = list_folder(path)) {
      files.insert(files.end(), inside->begin(), inside->end());
    } else {
      files.emplace_back(fail("{}: {}", printable_line(path), inside.error()));
    }
  }
  return files;
}

Result<LoadedCase> load_case(ByteSpan bytes, const Limits& limits) {
  Result<ModelFile> file = read_model(bytes, limits);
  LITECHECK_TRY(file);
  const std::vector<Operator>& operators = file->model.operators;
  LITECHECK_REQUIRE(operators.size() == 1,
                    "a model of {} operators, where a case file has one; use `litecheck model`",
                    operators.size());
  LITECHECK_TRY(supported_op(op_name(operators[0].code)));
  LITECHECK_REQUIRE(std::ranges::none_of(file->model.tensors, &Tensor::is_variable),
                    "variable tensors are not supported");
  std::set<std::string> deviations = std::move(file->deviations);
  Result<Case> test = to_case(std::move(*file));
  LITECHECK_TRY(test);
  LITECHECK_TRY(order_outputs(*test));
  LITECHECK_TRY(mend_shapes(test->model, 0, limits, deviations));
  LITECHECK_TRY(validate(test->model, limits));
  std::optional<BufferLayout> layout;
  if (!test->layout.empty()) {
    const Result<BufferLayout> stored = parse_layout(test->layout.bytes());
    LITECHECK_TRY(stored);
    layout = *stored;
  }
  return LoadedCase{cases::make_trial(std::move(test->model)), std::move(test->recorded),
                    std::move(test->wanted), layout, std::move(deviations)};
}

Result<LoadedCase> load_case(const fs::path& path, const Limits& limits) {
  const Result<Buffer> content = read_file(path, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}; give a case file or a folder of them", content.error());
  return load_case(content->bytes(), limits);
}

}  // namespace litecheck::harness
