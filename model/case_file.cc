#include "model/case_file.h"

#include <ranges>

#include "model/text.h"
#include "model/writer.h"

namespace litecheck {
namespace {

constexpr const char* kLayoutEntry = "litecheck/layout";
constexpr std::string_view kStepPrefix = "litecheck/step/";

std::string entry_name(size_t invocation, std::string_view kind, size_t index) {
  return invocation == 0 ? std::format("litecheck/{}/{}", kind, index)
                         : std::format("{}{}/{}/{}", kStepPrefix, invocation, kind, index);
}

Status check_size(const Tensor& input, size_t index, const Buffer& data) {
  LITECHECK_REQUIRE(data.size() == input.byte_size(), "input {} ({} {}) needs {} bytes and has {}",
                    index, type_name(input.type), shape_text(input.shape), input.byte_size(),
                    data.size());
  return {};
}

// Takes each entry out of the metadata as it reads it, so that none can be overlooked.
class InvocationReader {
 public:
  InvocationReader(const Subgraph& graph, Metadata& metadata, const Limits& limits)
      : graph_(graph), metadata_(metadata), limits_(limits) {
    for (const int32_t index : graph.inputs) shapes_.push_back(graph.tensor(index).shape);
  }

  [[nodiscard]] bool has_next() const {
    const std::string prefix = std::format("{}{}/", kStepPrefix, number_);
    const auto entry = metadata_.lower_bound(prefix);
    return number_ == 0 || (entry != metadata_.end() && entry->first.starts_with(prefix));
  }

  Result<Invocation> next() {
    Invocation invocation;
    uint64_t bytes = 0;
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      if (const std::optional<Buffer> shape = number_ > 0 ? take("shape", i) : std::nullopt) {
        LITECHECK_REQUIRE(shape->size() % sizeof(int32_t) == 0, "{} is no list of int32 values",
                          entry_name(number_, "shape", i));
        shapes_[i].assign_range(shape->as<int32_t>());
      }
      const Tensor input{graph_.tensor(graph_.inputs[i]).type, shapes_[i]};
      LITECHECK_TRY(account_for(input, limits_, bytes));
      const std::optional<Buffer> data = take("input", i);
      LITECHECK_REQUIRE(data, "{}add its input as the metadata entry {}",
                        number_ == 0 ? "a model, but not a case file: " : "a step is incomplete: ",
                        entry_name(number_, "input", i));
      LITECHECK_TRY(check_size(input, i, *data));
      invocation.inputs.push_back(*data);
    }
    invocation.shapes = shapes_;
    LITECHECK_TRY(take_outputs("output", invocation.recorded));
    LITECHECK_TRY(take_outputs("wanted", invocation.wanted));
    ++number_;
    return invocation;
  }

 private:
  std::optional<Buffer> take(std::string_view kind, size_t index) {
    const auto entry = metadata_.extract(entry_name(number_, kind, index));
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  Status take_outputs(std::string_view kind, std::vector<Buffer>& values) {
    if (!metadata_.contains(entry_name(number_, kind, 0))) return {};
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const std::optional<Buffer> data = take(kind, i);
      LITECHECK_REQUIRE(data, "only {} of the {} outputs are recorded: {} is missing", i,
                        graph_.outputs.size(), entry_name(number_, kind, i));
      values.push_back(*data);
    }
    return {};
  }

  const Subgraph& graph_;
  Metadata& metadata_;
  const Limits& limits_;
  std::vector<Shape> shapes_;
  size_t number_ = 0;
};

bool is_of_an_invocation(std::string_view name) {
  return name.starts_with(kStepPrefix) || name.starts_with("litecheck/output/") ||
         name.starts_with("litecheck/wanted/");
}

}  // namespace

Case case_of(Subgraph graph) {
  Invocation invocation;
  for (const int32_t index : graph.inputs) {
    invocation.shapes.push_back(graph.tensor(index).shape);
    invocation.inputs.push_back(std::exchange(graph.tensor(index).data, {}));
  }
  std::vector<Invocation> invocations{std::move(invocation)};
  for (const std::vector<Feed>& feeds : std::exchange(graph.later_feeds, {})) {
    Invocation& later = invocations.emplace_back();
    for (const Feed& feed : feeds) {
      later.shapes.push_back(feed.shape);
      later.inputs.push_back(feed.data);
    }
  }
  return {{{std::move(graph)}}, std::move(invocations)};
}

Subgraph bound_graph(const Case& test, size_t invocation) {
  Subgraph graph = test.model.main();
  const Invocation& given = test.invocations[invocation];
  for (const auto& [index, shape, data] :
       std::views::zip(graph.inputs, given.shapes, given.inputs)) {
    graph.tensor(index).shape = shape;
    graph.tensor(index).data = data;
  }
  return graph;
}

Subgraph bound_sequence(const Case& test) {
  Subgraph graph = bound_graph(test, 0);
  for (const Invocation& later : test.invocations | std::views::drop(1)) {
    std::vector<Feed>& feeds = graph.later_feeds.emplace_back();
    for (const auto& [shape, data] : std::views::zip(later.shapes, later.inputs))
      feeds.push_back({shape, data});
  }
  return graph;
}

Status feed_inputs(Subgraph& graph, std::span<const Buffer> inputs) {
  LITECHECK_REQUIRE(inputs.size() == graph.inputs.size(), "the model has {} inputs and got {}",
                    graph.inputs.size(), inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    Tensor& tensor = graph.tensor(graph.inputs[i]);
    LITECHECK_TRY(check_size(tensor, i, inputs[i]));
    tensor.data = inputs[i];
  }
  return {};
}

Result<Case> to_case(ModelFile file, const Limits& limits) {
  Case test{.model = std::move(file.model), .invocations = {}};
  for (InvocationReader reader(test.model.main(), file.metadata, limits); reader.has_next();) {
    Result<Invocation> invocation = reader.next();
    LITECHECK_TRY(invocation);
    test.invocations.push_back(std::move(*invocation));
  }
  for (const std::string& name : std::views::keys(file.metadata)) {
    LITECHECK_REQUIRE(!is_of_an_invocation(name),
                      "the metadata entry '{}' belongs to no input or output; steps count from 1 "
                      "and outputs from 0, without a gap",
                      printable_line(name));
  }
  if (const Buffer& stored = file.metadata[kLayoutEntry]; !stored.empty()) {
    const Result<BufferLayout> layout = parse_layout(stored.bytes());
    LITECHECK_TRY(layout);
    test.layout = *layout;
  }
  return test;
}

Buffer write_case(const Case& test, Metadata metadata) {
  std::erase_if(metadata, [](const auto& entry) { return entry.first.starts_with("litecheck/"); });
  for (size_t number = 0; number < test.invocations.size(); ++number) {
    const Invocation& invocation = test.invocations[number];
    const auto add = [&](std::string_view kind, const std::vector<Buffer>& values) {
      for (size_t i = 0; i < values.size(); ++i) metadata[entry_name(number, kind, i)] = values[i];
    };
    add("input", invocation.inputs);
    add("output", invocation.recorded);
    add("wanted", invocation.wanted);
    for (size_t i = 0; number > 0 && i < invocation.shapes.size(); ++i) {
      if (invocation.shapes[i] != test.invocations[number - 1].shapes[i])
        metadata[entry_name(number, "shape", i)] = Buffer::copy_of(invocation.shapes[i]);
    }
  }
  if (test.layout) metadata[kLayoutEntry] = to_bytes(*test.layout);
  return write_model(test.model, metadata);
}

}  // namespace litecheck
