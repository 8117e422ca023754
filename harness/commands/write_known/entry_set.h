#pragma once

#include <set>

#include "harness/commands/write_known/draft_entries.h"

namespace litecheck::harness {

// The entries to be for one op and kernel. They keep every failure that they have had, and those
// with the same conditions change together. The price of a step is the passing cases that it takes
// in, as an entry would hide a new fault in those.
class EntrySet {
 public:
  // The findings must outlive this.
  void add(const DraftEntry& draft) { drafts_.push_back(draft); }
  void add_pass(cases::Spec spec) { passes_.push_back(std::move(spec)); }
  void add_failure(cases::Spec spec) { failures_.push_back(std::move(spec)); }

  // Joins the forms of a cause that have little between them, and leaves out the conditions that
  // next to no passing case needs.
  void simplify();

  // Widens the entry that lies nearest, if that is near enough for the failure to be of its cause.
  // Returns the finding whose entry now excuses it, if any does.
  const Finding* take_in(const cases::Spec& failure, const Symptom& symptom,
                         const ErrorSize& error);

  [[nodiscard]] const std::vector<DraftEntry>& drafts() const { return drafts_; }

 private:
  // What a step may take in: a share of all passes, and a share of those that it had before.
  struct Allowance {
    double of_all;
    double of_held;
    // With fewer passes outside the entry, a low price shows nothing.
    double least_passes;
    // Whether the failures of other entries count as passes, which they are once those are mended.
    bool spares_failures = false;
  };
  using Forms = std::vector<cases::Conditions>;

  // Unless it is over the allowance.
  [[nodiscard]] std::optional<double> price_of(const Forms& narrow, const cases::Conditions& wide,
                                               Allowance allowance) const;
  void replace(const Forms& narrow, const cases::Conditions& wide);
  [[nodiscard]] std::set<DataType> types_with(const Forms& forms) const;
  [[nodiscard]] std::vector<const cases::Spec*> failures_meeting(const Forms& forms) const;
  [[nodiscard]] bool has_shown(size_t cause, const Symptom& symptom) const;
  bool join_nearest_forms();
  void drop_idle_conditions(cases::Conditions form);

  std::vector<DraftEntry> drafts_;
  std::vector<cases::Spec> passes_;
  std::vector<cases::Spec> failures_;
};

}  // namespace litecheck::harness
