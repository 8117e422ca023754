#pragma once

#include <string>
#include <vector>

#include "cases/build.h"
#include "oracle/judge.h"

namespace litecheck::cases {

struct Line {
  std::string label;
  std::string text;
};

// A model of any one operator in words: the knobs that are not at their simplest, if it is valid,
// then each operand.
std::vector<Line> case_text(const Model& model);

// "output[3] is 4, allowed 2..2 (real value 2)", for a verdict with a wrong element.
std::string mismatch_text(const oracle::Expectation& expectation, const oracle::Verdict& verdict);

}  // namespace litecheck::cases
