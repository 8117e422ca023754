#pragma once

#include "cases/generate/generator.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// Which series runs next, and how many of its cases. The one that has had least goes first, so a
// run that is cut short has covered them evenly. That is counted in cases, but in time where a
// slow target has too little of it: there one op's case can cost a hundred of another's.
class Turns {
 public:
  static constexpr uint64_t kBatchSize = 500;

  struct Turn {
    // In the order of `add`.
    size_t series;
    // How many turns and cases the series has had before.
    uint64_t number;
    uint64_t first;
    uint64_t count;
  };

  explicit Turns(const RunSettings& settings) : settings_(settings) {}

  void add(const cases::Series& series, uint64_t cases);
  // The series gets no more turns.
  void close(size_t series) { shares_[series].left = 0; }

  std::optional<Turn> next();
  // For the latest turn, if it ended after only `done` cases.
  void take_back(const Turn& turn, uint64_t done);
  void charge(const Turn& turn, Seconds time) { shares_[turn.series].time += time; }

 private:
  struct Share {
    OpCode op;
    // Among the types of its op.
    size_t rank;
    double weight;
    uint64_t left;
    uint64_t turns = 0;
    uint64_t cases = 0;
    Seconds time{0};
  };

  std::optional<Turn> take(size_t series, uint64_t most);

  const RunSettings& settings_;
  std::vector<Share> shares_;
};

}  // namespace litecheck::harness
