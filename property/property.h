#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "cases/generate/generator.h"

namespace litecheck::property {

// RapidCheck answers the generator's questions, so it can shrink the answers.
class RapidChoices final : public cases::Choices {
 public:
  uint32_t below(uint32_t count) override;
};

// Both ends are included, whatever RapidCheck's current size.
template <typename T>
rc::Gen<T> between(T low, T high) {
  return rc::gen::map(
      rc::gen::resize(rc::kNominalSize,
                      rc::gen::inRange(static_cast<int64_t>(low), static_cast<int64_t>(high) + 1)),
      [](int64_t value) { return static_cast<T>(value); });
}

// The seed is fixed, so that a merge is never blocked by chance, unless RC_PARAMS is set.
rc::detail::TestParams parameters(int cases);
void report(const rc::detail::TestResult& result);

template <typename Property>
void for_all(int cases, Property property) {
  report(rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{},
                                   parameters(cases)));
}

}  // namespace litecheck::property
