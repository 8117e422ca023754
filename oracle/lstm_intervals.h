#pragma once

#include "oracle/recurrent.h"

namespace litecheck::oracle {

// Carries intervals through every time step of a valid UNIDIRECTIONAL_SEQUENCE_LSTM.
//
// An output is also the state that the next step reads. Where `shown` has a right value for it,
// that value replaces its interval, so errors do not feed back through the recurrent weights. Only
// the cell state is then unseen, and its interval shrinks by the forget gate at each step.
SequenceResults lstm_intervals(const Node& node, const Precision& precision,
                               std::span<const Buffer> shown = {});

}  // namespace litecheck::oracle
