#include "harness/measure/power/fault.h"

#include "cases/generate/build.h"
#include "harness/measure/power/families/blind.h"
#include "harness/targets/guarded_call.h"

namespace litecheck::harness::power {

// Each is defined in a file under families/.
Family elementwise_family();
Family gather_family();
Family pool_family();
Family weighted_family();

namespace {

// What the harness keeps after every buffer in the first of its calls. ASan forbids a write there.
constexpr size_t kGuardBytes = LITECHECK_SANITIZE ? 0 : BufferLayout::kAtEnd;

Family blind_family() {
  Family family;
  for (const auto table :
       {blind_arithmetic_faults(), blind_moving_faults(), blind_layer_faults()}) {
    for (const BlindFault& row : table) {
      family.faults.push_back({.id = row.id,
                               .mistake = row.mistake,
                               .make = nullptr,
                               .ops = {row.op},
                               .types = {row.type},
                               .needs = blind_needs(row.id),
                               .alter = row.alter});
    }
  }
  return family;
}

void validate(const Fault& fault, const Node& node) {
  refuse_if(std::ranges::count(fault.ops, node.code()) == 0 ||
                std::ranges::count(fault.types, oracle::type_of(node)) == 0,
            kNoKernel);
  const Result<oracle::Inferred> inferred = oracle::check(node);
  // The planted sums of products divide by their extents.
  refuse_if(inferred && oracle::find_rule(node.code())->traits.sums_products &&
                (node.input(0).count() == 0 || node.input(1).count() == 0),
            kNoKernel);
  if (inferred) return;
  const auto is_broken = [&](std::string_view check) { return inferred.error().contains(check); };
  if (std::ranges::none_of(fault.unchecked, is_broken)) throw Refusal(inferred.error());
}

// No planted kernel writes to an input, so only the address of the harness's copy matters.
void load_inputs(const Node& node, Kernel& kernel) {
  kernel.inputs.resize(std::max<size_t>(node.input_count(), 4));
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    const Tensor& input = node.input(i);
    refuse_if(!is_numeric(input.type), "an input is not numeric");
    kernel.inputs[i].values = to_doubles(input.type, input.data);
  }
}

Outcome eval_unguarded(Kernel& kernel) {
  Tensor output{kernel.node->output().type, kernel.output_shape()};
  trap_if(std::ranges::any_of(output.shape, [](int32_t extent) { return extent < 0; }) ||
              output.count() > 1 << 24,
          "an allocation fails");
  // As an arena that held something else.
  std::vector<uint8_t> bytes(output.byte_size(), 0xA5);
  std::vector<uint8_t> scratch(static_cast<size_t>(kernel.scratch_bytes()), 0xA5);
  kernel.output = {output.type, bytes};
  kernel.scratch = {DataType::UINT8, scratch};
  kernel.eval();
  return {Outcome::Kind::kDone, {output.shape}, {Buffer::copy_of(bytes)}};
}

Outcome eval_guarded(Kernel& kernel, const Subgraph& graph) {
  const Tensor& output = kernel.node->output();
  size_t guard = kGuardBytes;
  std::exception_ptr thrown;
  const auto call = [&](const kernels::Operands& operands,
                        std::span<uint8_t> scratch) -> kernels::EvalStatus {
    for (size_t i = 0; i < operands.inputs.size(); ++i)
      kernel.inputs[i].address = reinterpret_cast<uintptr_t>(operands.inputs[i]);
    kernel.output = {output.type, {operands.output<uint8_t>(), output.byte_size()}, guard};
    kernel.scratch = {DataType::UINT8, scratch, std::exchange(guard, 0)};
    try {
      kernel.eval();
      return {};
    } catch (const std::runtime_error&) {
      thrown = std::current_exception();
      return std::unexpected("it stopped");
    }
  };
  Outcome outcome =
      run_guarded(graph, {.scratch_bytes = static_cast<size_t>(kernel.scratch_bytes())}, call);
  if (thrown) std::rethrow_exception(thrown);
  return outcome;
}

}  // namespace

const Family& catalog() {
  static const Family kAll = [] {
    Family all;
    for (const Family& family : {weighted_family(), pool_family(), elementwise_family(),
                                 gather_family(), blind_family()}) {
      all.plain.insert(all.plain.end(), family.plain.begin(), family.plain.end());
      all.faults.insert(all.faults.end(), family.faults.begin(), family.faults.end());
    }
    std::ranges::sort(all.faults, {}, &Fault::id);
    return all;
  }();
  return kAll;
}

Outcome run_planted(const Fault& fault, const Subgraph& graph, Arithmetic arithmetic) {
  const Node node = only_node(graph);
  try {
    validate(fault, node);
    if (fault.is_blind()) {
      Layer layer(graph);
      fault.alter(layer);
      return std::move(layer.run());
    }
    refuse_if(!is_numeric(node.output().type), "the output is not numeric");
    const std::unique_ptr<Kernel> kernel = fault.make();
    kernel->node = &node;
    kernel->arithmetic = arithmetic;
    kernel->prepare();
    load_inputs(node, *kernel);
    return fault.is_guarded ? eval_guarded(*kernel, graph) : eval_unguarded(*kernel);
  } catch (const Trap& trap) {
    return {.kind = Outcome::Kind::kCrash, .detail = trap.what()};
  } catch (const Refusal& refusal) {
    return {.kind = Outcome::Kind::kRefused, .detail = refusal.what()};
  }
}

}  // namespace litecheck::harness::power
