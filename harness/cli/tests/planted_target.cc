// An exec: target for the tests: the reference kernels with the faults that its arguments name.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>

#include "harness/targets/serve.h"
#include "kernels/runtime.h"
#include "model/file_io.h"
#include "oracle/workload.h"

namespace litecheck::harness {
namespace {

using Faults = std::set<std::string, std::less<>>;

// The kernel gets the layer as a careless Prepare would have read it.
void misread(Subgraph& graph, Operator& op, const Faults& faults) {
  if (faults.contains("clamps-at-minus-1") && op.code == OpCode::RELU_0_TO_1)
    op.code = OpCode::RELU_N1_TO_1;
  schema::DepthwiseConv2DOptionsT* options = op.options.AsDepthwiseConv2DOptions();
  if (options == nullptr) return;
  if (faults.contains("ignores-activation")) options->fused_activation_function = Activation::NONE;
  if (faults.contains("same-ignores-dilation") && options->padding == Padding::SAME)
    options->dilation_w_factor = 1;
  // A fast path for 64 channels at stride 2.
  if (faults.contains("drops-bias-at-64-by-2") && options->stride_w == 2 &&
      graph.tensor(op.inputs[0]).shape.back() == 64) {
    op.inputs.resize(2);
  }
}

// As if a PAD's zeros had gone into the padding of the convolution after it, all on the far side.
void fuse_pads_late(Subgraph& graph) {
  for (const Operator& pad : graph.operators) {
    const bool is_fused =
        pad.code == OpCode::PAD && std::ranges::any_of(graph.operators, [&](const Operator& op) {
          return op.code == OpCode::CONV_2D && op.inputs[0] == pad.outputs[0];
        });
    if (!is_fused) continue;
    Tensor& paddings = graph.tensor(pad.inputs[1]);
    std::vector<double> sides = to_doubles(paddings.type, paddings.data);
    sides[3] += std::exchange(sides[2], 0);
    paddings.data = from_doubles(paddings.type, sides);
  }
}

void write_now(const std::string& bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

// These happen only with more than one batch, unless `always` or `unless-one-channel` is given.
void misbehave(Outcome& outcome, const Faults& faults) {
  if (faults.contains("abort")) {
    std::fputs("Assertion `batches == 1' failed \x1b[2J<&>\xff\n", stderr);
    std::abort();
  }
  if (faults.contains("exit")) _exit(0);
  if (faults.contains("hang")) pause();
  if (faults.contains("bad-tag")) {
    write_now(encode({7}));
    pause();  // The real reply would race with it.
  }
  if (faults.contains("huge-blob"))
    write_now(std::string("LCK1\0\0\0\0\2\0\0\0\xff\xff\xff\x7f", 16));
  if (faults.contains("fails-at-exit")) std::atexit([] { _exit(23); });
  if (faults.contains("wrong") && !outcome.outputs[0].empty()) {
    std::string bytes(as_text(outcome.outputs[0].bytes()));
    for (char& byte : bytes) byte ^= '\x80';
    outcome.outputs[0] = Buffer::copy_of(bytes);
  }
  if (faults.contains("nudged") && !outcome.outputs[0].empty()) {
    std::string bytes(as_text(outcome.outputs[0].bytes()));
    bytes[0] ^= 2;
    outcome.outputs[0] = Buffer::copy_of(bytes);
  }
  if (faults.contains("flat-shape"))
    outcome.shapes[0] = {static_cast<int32_t>(element_count(outcome.shapes[0]))};
  if (faults.contains("short-output")) outcome.outputs[0] = {};
  if (faults.contains("refuse")) {
    outcome = {.kind = Outcome::Kind::kRefused,
               .detail = std::format("no room for {} batches",
                                     outcome.shapes[0].empty() ? 1 : outcome.shapes[0][0])};
  }
}

// As plugins/once_kernel.c does, among the SDK's tests.
void misbehave_once(Outcome& outcome) {
  const int64_t count = element_count(outcome.shapes[0]);
  if (std::getenv("ONCE_COMPANY") != nullptr && (count == 5 || count == 7))
    return misbehave(outcome, {count == 5 ? "refuse" : "wrong"});
  if (count == 0) return;
  std::ofstream("calls", std::ios::app) << '.';
  const char* way = std::getenv("ONCE_WAY");
  const char* due = std::getenv("ONCE_CALL");
  if (way != nullptr && due != nullptr && std::filesystem::file_size("calls") == std::stoull(due))
    misbehave(outcome, {way});
}

Outcome run(Subgraph graph, const Faults& faults) {
  static int calls = 0;
  ++calls;
  if (faults.contains("slow")) usleep(12'000);
  if (faults.contains("chatter")) {
    write_now("LCK not a frame\nLC");
    std::fputs(std::string(100'000, '.').c_str(), stderr);
  }
  if (faults.contains("interrupt") && calls == 300) {
    kill(getppid(), SIGINT);
    pause();
  }
  if (graph.operators.size() == 1 && graph.tensors.back().open_axes != 0)
    oracle::shape_outputs(graph);
  for (Operator& op : graph.operators) misread(graph, op, faults);
  if (faults.contains("fuses-pad-late")) fuse_pads_late(graph);
  // As if the second layer's input had been given the memory of the graph's own.
  if (faults.contains("shares-live-tensors") && graph.operators.size() > 1)
    graph.operators[1].inputs[0] = graph.inputs[0];
  if (faults.contains("dies-on-third-case") && calls == 3) _exit(1);
  Outcome outcome = kernels::outcome_of(
      graph, {.rounding = faults.contains("rounds-once") ? kernels::Rounding::kSingle
                                                         : kernels::Rounding::kDouble});
  if (outcome.kind != Outcome::Kind::kDone) {
    return faults.contains("never-refuses") ? Outcome{Outcome::Kind::kDone} : outcome;
  }
  if (faults.contains("swaps-ends") && !outcome.outputs[0].empty()) {
    std::string bytes(as_text(outcome.outputs[0].bytes()));
    std::swap(bytes.front(), bytes.back());
    outcome.outputs[0] = Buffer::copy_of(bytes);
  }
  if (faults.contains("once")) misbehave_once(outcome);
  if (faults.contains("lacks-add") && graph.operators[0].code == OpCode::ADD)
    misbehave(outcome, {"refuse"});
  const Shape& input = Node(graph, 0).input(0).shape;
  const size_t axis = faults.contains("unless-one-channel") ? 3 : 0;
  if (faults.contains("always") || (input.size() == 4 && input[axis] > 1))
    misbehave(outcome, faults);
  // As if the wrong values had also gone over the heap's own records.
  static bool is_heap_damaged = false;
  if (is_heap_damaged && outcome.outputs[0].size() % 2 == 0) std::abort();
  is_heap_damaged |= faults.contains("damages-heap") && input.size() == 4 && input[0] > 1;
  if (faults.contains("wears-out") && calls > 50) {
    outcome.outputs[0] = Buffer::copy_of(std::string(outcome.outputs[0].size(), 'U'));
  }
  return outcome;
}

}  // namespace
}  // namespace litecheck::harness

int main(int count, char** words) {
  using namespace litecheck;
  const harness::Faults faults(words + 1, words + count);
  const harness::Runner run = [&](const Subgraph& graph) { return harness::run(graph, faults); };
  const harness::Loader on_runtime = [](const Model& model) -> harness::Invoker {
    return std::bind_front(
        &kernels::Runtime::invoke,
        std::make_shared<kernels::Runtime>(model, kernels::Settings{}, oracle::shape_outputs));
  };
  const bool knows_only_run = faults.contains("knows-only-run");
  harness::Server server(knows_only_run ? on_runtime : harness::repeating(run));
  const auto reply = [&](const harness::Frame& request) {
    return knows_only_run && request.tag == harness::kAgainTag ? harness::refusal("unknown tag")
                                                               : server.answer(request);
  };
  return harness::serve_frames(reply) ? 0 : 1;
}
