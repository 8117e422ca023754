#pragma once

#include "cases/generate/build.h"
#include "harness/triage/kernel_roster.h"
#include "model/buffer_layout.h"

namespace litecheck::harness {

// A C99 program that holds a plug-in to the allowed intervals of some cases, and needs no other
// file of ours.
class CProgram {
 public:
  // Which kinds of plug-in it can test. Leaving one out makes it smaller.
  struct Levels {
    bool kernel = true;
    bool model = true;
  };
  struct Origin {
    // Whether the user asked for this very case.
    bool is_named = false;
    // What a runtime gets; if empty, a file is written.
    Buffer file{};
    // Cases in a row with one number, not 0, are of an op or type that the user named.
    size_t group = 0;
  };

  // Each case says which of the roster's preconditions it meets.
  explicit CProgram(Levels levels, KernelRoster roster = {})
      : levels_(levels), roster_(std::move(roster)) {}

  [[nodiscard]] bool can_take(const oracle::Trial& trial) const;
  // Refuses a case that it cannot take, and one that makes the source too large.
  Status add(std::string_view name, const oracle::Trial& trial, const BufferLayout& layout,
             const Origin& origin);
  [[nodiscard]] bool empty() const { return count_ == 0; }

  // With a plug-in's source, the one file is the whole program.
  [[nodiscard]] std::string source(std::string_view plugin_source) const;

 private:
  Levels levels_;
  KernelRoster roster_;
  std::string cases_;
  size_t count_ = 0;
  bool has_sequences_ = false;
  size_t largest_case_bytes_ = 0;
};

}  // namespace litecheck::harness
