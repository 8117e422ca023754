#include "harness/serve.h"

#include <unistd.h>

#include <cstdio>

#include "model/case_file.h"

namespace litecheck::harness {
namespace {

Result<Model> requested_model(const Frame& request, const Limits& limits) {
  LITECHECK_REQUIRE(!request.blobs.empty(), "the request has no model");
  Result<ModelFile> file = read_model(request.blobs[0].bytes(), limits);
  LITECHECK_TRY(file);
  LITECHECK_TRY(feed_inputs(file->model, std::span(request.blobs).subspan(1)));
  return std::move(file->model);
}

}  // namespace

Runner kernel_runner(const kernels::Settings& settings) {
  return [settings](const Model& model) {
    Result<std::vector<Buffer>> outputs = kernels::run_model(model, settings);
    if (!outputs) return Outcome{.kind = Outcome::Kind::kRefused, .detail = outputs.error()};
    return Outcome::done(model, std::move(*outputs));
  };
}

Frame answer(const Frame& request, const Runner& run, const Limits& limits) {
  if (request.tag == kHelloTag) return Frame{kDoneTag};
  if (request.tag != kRunTag) return refusal("unknown tag");
  const Result<Model> model = requested_model(request, limits);
  return model ? to_reply(run(*model)) : refusal(model.error());
}

Status serve(const Runner& run, const Limits& limits) {
  FrameReader reader;
  std::vector<char> chunk(65536);
  while (true) {
    const Result<std::optional<Frame>> request = reader.next(2 * limits.tensor_bytes + (64 << 20));
    LITECHECK_TRY(request);
    reader.take_log();
    if (*request) {
      const Frame& frame = **request;
      const std::string reply = encode(frame.tag == kScreenTag ? answer_screening(frame, run)
                                                               : answer(frame, run, limits));
      LITECHECK_REQUIRE(
          std::fwrite(reply.data(), reply.size(), 1, stdout) == 1 && std::fflush(stdout) == 0,
          "cannot write a reply");
      continue;
    }
    const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (count == 0) return {};
    LITECHECK_REQUIRE(count > 0, "cannot read a request");
    reader.feed({chunk.data(), static_cast<size_t>(count)});
  }
}

}  // namespace litecheck::harness
