#pragma once

#include "model/case_file.h"

// A case keeps outputs by invocation, and a target returns those of all invocations in one list.
namespace litecheck {

using OutputList = std::vector<Buffer> Invocation::*;

// How many invocations, from the first, have that list.
size_t count_with(const Case& test, OutputList list);
// Those of these invocations.
std::vector<Buffer> gather_outputs(const Case& test, OutputList list);
// `outputs` is empty, or has those of every invocation.
void spread_outputs(std::span<const Buffer> outputs, OutputList list, Case& test);

}  // namespace litecheck
