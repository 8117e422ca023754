#include "cases/graphs/graft.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"
#include "harness/commands/npy.h"
#include "harness/targets/serve.h"
#include "harness/triage/known_failures.h"
#include "model/file_io.h"
#include "model/log_text.h"
#include "model/text.h"

// Every input goes to each of our readers other than the model's. Most refuse it at once.
namespace litecheck::fuzz {
namespace {

using harness::Frame;

std::vector<Frame> read_frames(std::string_view stream, size_t piece) {
  harness::FrameReader reader;
  std::vector<Frame> frames;
  for (size_t start = 0; start < stream.size(); start += piece) {
    reader.feed(stream.substr(start, piece));
    while (true) {
      Result<std::optional<Frame>> frame = reader.next(1 << 16);
      if (!frame) return frames;
      if (!*frame) break;
      frames.push_back(std::move(**frame));
    }
  }
  require(reader.take_rest().size() <= stream.size(), "the log is longer than the stream");
  return frames;
}

// The whole model's checks are those of the other targets; here it only has to arrive.
Outcome echo_inputs(const Subgraph& graph) {
  Outcome outcome{Outcome::Kind::kDone};
  for (const int32_t index : graph.inputs) {
    outcome.shapes.push_back(graph.tensor(index).shape);
    outcome.outputs.push_back(graph.tensor(index).data);
  }
  return outcome;
}

void check_frames(std::string_view stream) {
  const std::vector<Frame> frames = read_frames(stream, stream.size() + 1);
  require(frames == read_frames(stream, 1 + stream.size() % 13),
          "frames depend on how the bytes arrive");
  harness::Server server(harness::repeating(echo_inputs), cases::kFuzzLimits);
  for (const Frame& frame : frames) {
    require(read_frames(encode(frame), 1 << 20) == std::vector{frame},
            "a frame changes when it is sent");
    std::ignore = harness::from_reply(frame);
    const Frame reply = server.answer(frame);
    require(harness::from_reply(reply).kind != Outcome::Kind::kGarbled, "our own reply is garbled");
  }
}

void check_conditions(const cases::Conditions& conditions, const cases::Spec& example) {
  const Result<cases::Conditions> again = cases::parse_conditions(to_text(conditions), example);
  require(again && *again == conditions, "conditions change when they are printed and read");
  std::ignore = cases::all_hold(conditions, example);
  for (const cases::Condition& condition : conditions)
    require(!condition.always_holds(example.type()) || condition.holds(example),
            "a condition that always holds does not");
}

void check_known_failures(std::string_view text) {
  const Result<harness::KnownFile> known = harness::parse_known_file(text);
  if (!known) {
    require(known.error().starts_with("line ") && !known.error().contains('\n'),
            "an error in a known-failures file is not one line with its place");
    return;
  }
  for (const harness::KnownFailure& entry : known->entries) {
    check_conditions(entry.conditions, cases::example_spec(entry.op, entry.type));
  }
}

void check_text(std::string_view text) {
  const std::string shown = printable(text);
  require(
      printable(shown) == shown && !shown.contains('\x1b') && !printable_line(text).contains('\n'),
      "printable text is not printable");
  require(without_numbers(text).size() <= text.size(), "hiding numbers made a text longer");
  std::ignore = diagnosis(text);
}

void run(ByteSpan input) {
  const std::string_view text = as_text(input);
  check_frames(text);
  check_known_failures(text);
  const cases::Spec& example = cases::example_spec(OpCode::DEPTHWISE_CONV_2D, DataType::INT8);
  if (const auto conditions = cases::parse_conditions(text, example))
    check_conditions(*conditions, example);
  check_text(text);
  const Tensor matrix{DataType::INT16, {1, 2, 3}};
  const Result<Buffer> data =
      harness::read_input_frames(input, matrix).transform([](const std::vector<Feed>& frames) {
        return frames.back().data;
      });
  require(!data || data->size() == matrix.byte_size(),
          "an input file gives data of the wrong size");
}

std::vector<Buffer> make_seeds() {
  cases::SeededChoices choices(0);
  const Subgraph graph = cases::small_graph(choices, OpCode::RELU, DataType::INT8);
  const std::string known_failures =
      "[[known]]\nop = 'DIV'\ntype = ['int8', 'uint8']\nkind = 'crash'\n"
      "conditions = 'rank > 1'\nreason = 'x'\n";
  const std::vector<std::string> texts{
      encode(Frame{harness::kHelloTag}) + "a log line\n" + encode(harness::run_request(graph)),
      encode(harness::to_reply(echo_inputs(graph))) + encode(harness::refusal("größe 12")),
      std::string("\x93NUMPY\x01\x00\x38\x00", 10) +
          "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}0123456789ab",
      "padding = SAME and channels % 8 != 0 and multiplier < 0.25", known_failures};
  std::vector<Buffer> seeds;
  std::ranges::transform(texts, std::back_inserter(seeds), Buffer::copy_of<std::string>);
  return seeds;
}

}  // namespace

FuzzTarget parsers_target() {
  return {.name = "parsers",
          .max_input_bytes = 2048,
          .run = run,
          .decode = [](ByteSpan) { return std::optional<Subgraph>(); },
          .describe =
              [](ByteSpan input) {
                return "the text " + printable_line(as_text(input).substr(0, 200));
              },
          .make_seeds = make_seeds};
}

}  // namespace litecheck::fuzz
