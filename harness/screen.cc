#include "harness/screen.h"

namespace litecheck::harness {

// Both ends are the same program, so plain structs travel as they are.
static_assert(std::is_trivially_copyable_v<Batch> && std::is_trivially_copyable_v<Tally> &&
              std::is_trivially_copyable_v<cases::PairCoverage>);

Frame answer_screening(const Frame& request, const Runner& run) {
  if (request.blobs.size() != 1 || request.blobs[0].size() != sizeof(Batch)) {
    return refusal("this tag is for litecheck's own use");
  }
  const Batch batch = request.blobs[0].as<Batch>()[0];
  Screening screening;
  for (uint64_t position = 0; position < batch.count; ++position) {
    const Result<cases::Trial> trial = cases::generate(batch.series, batch.index(position));
    if (!trial) return refusal(trial.error());
    const Assessment assessment = assess(*trial, run(trial->model));
    if (assessment.failure) {
      screening.suspect_indices.push_back(batch.index(position));
    } else {
      screening.tally += assessment.tally;
      screening.coverage.add(*trial);
    }
  }
  return {kDoneTag,
          {Buffer::copy_of(std::array{screening.tally}), Buffer::copy_of(screening.suspect_indices),
           Buffer::copy_of(std::array{screening.coverage})}};
}

std::expected<Screening, Outcome> request_screening(ExecTarget& worker, const Batch& batch,
                                                    Seconds timeout) {
  std::expected<Frame, Outcome> reply =
      worker.call({kScreenTag, {Buffer::copy_of(std::array{batch})}}, timeout, 1 << 20);
  if (!reply) return std::unexpected(std::move(reply.error()));
  if (reply->tag != kDoneTag || reply->blobs.size() != 3 ||
      reply->blobs[2].size() != sizeof(cases::PairCoverage) ||
      reply->blobs[0].size() != sizeof(Tally)) {
    return std::unexpected(Outcome{Outcome::Kind::kRefused});
  }
  const auto suspects = reply->blobs[1].as<uint64_t>();
  return Screening{reply->blobs[0].as<Tally>()[0],
                   reply->blobs[2].as<cases::PairCoverage>()[0],
                   {suspects.begin(), suspects.end()}};
}

}  // namespace litecheck::harness
