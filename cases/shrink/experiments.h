#pragma once

#include "cases/shrink/hypotheses.h"

namespace litecheck::cases {

// Each of these three runs variants of the hypothesis's smallest case, and adds to its evidence.
// The hypothesis is not yet one of `known`.
void vary_values(Hypothesis& hypothesis, const Hypotheses& known);
void vary_knobs(Hypothesis& hypothesis, const Hypotheses& known);
// A fault that needs its sizes just so passes when any one of them changes, and would seem to
// need exactly these. Changing several at once finds its other forms. Updates the explanation.
void vary_sizes_together(Hypothesis& hypothesis, const Hypotheses& known);

// Turns one knob at a time away from what the two smallest cases share, and looks for a variant
// that meets `joint` in a third way and never fails.
bool has_counterexample(const Conditions& joint, const Hypothesis& first, const Hypothesis& second,
                        const Hypotheses& known);

// For when no single knob cures the smallest case, though most cases like it pass.
void vary_towards_passes(Hypothesis& hypothesis, const Hypotheses& known);

}  // namespace litecheck::cases
