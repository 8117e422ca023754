#pragma once

#include "cases/build.h"
#include "harness/memory/buffer_layout.h"

namespace litecheck::harness {

// A C99 program that holds a plug-in to the allowed intervals of some cases, and needs no other
// file of ours.
class CTest {
 public:
  // Which kinds of plug-in it can test. Leaving one out makes it smaller.
  struct Levels {
    bool kernel = true;
    bool model = true;
  };
  explicit CTest(Levels levels) : levels_(levels) {}

  [[nodiscard]] bool can_take(const cases::Trial& trial) const;
  // Refuses a case that it cannot take, and one that makes the source too large.
  Status add(std::string_view name, const cases::Trial& trial, const BufferLayout& layout);
  [[nodiscard]] bool empty() const { return count_ == 0; }

  // With a plug-in's source, the one file is the whole program.
  [[nodiscard]] std::string source(std::string_view plugin_source) const;

 private:
  Levels levels_;
  std::string cases_;
  size_t count_ = 0;
  size_t largest_case_bytes_ = 0;
};

}  // namespace litecheck::harness
