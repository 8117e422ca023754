#include "cases/graphs/mutator.h"

#include <gtest/gtest.h>

#include <map>

#include "fuzz/check_model.h"
#include "fuzz/target.h"

namespace litecheck::fuzz {
namespace {

// Mutants are bred from mutants, as in a fuzzer, so that breaks can pile up.
TEST(Mutator, MostMutantsReachPrepareAndManyEvalAndSomeNeither) {
  std::vector<Buffer> corpus = find_target("structured")->make_seeds();
  Random random(0);
  std::map<Reach, int> counts;
  constexpr int kMutants = 2000;
  for (uint64_t seed = 0; seed < kMutants; ++seed) {
    const ByteSpan parent = corpus[random.below(corpus.size())].bytes();
    const ByteSpan other = corpus[random.below(corpus.size())].bytes();
    Buffer mutant =
        seed % 2 == 0 ? cases::mutate(parent, seed) : cases::cross_over(parent, other, seed);
    ++counts[check_model_bytes(mutant.bytes())];
    corpus.push_back(std::move(mutant));
  }
  EXPECT_GT(counts[Reach::kPrepare] + counts[Reach::kEval], kMutants / 2);
  EXPECT_GT(counts[Reach::kEval], kMutants / 4);
  EXPECT_GT(counts[Reach::kPrepare], kMutants / 20);
  EXPECT_GT(counts[Reach::kRefusedAtReading], kMutants / 20);
}

TEST(Mutator, MakesAModelOfAnyBytes) {
  EXPECT_EQ(check_model_bytes(cases::mutate({}, 1).bytes()), Reach::kEval);
}

}  // namespace
}  // namespace litecheck::fuzz
