#pragma once

#include <string>

#include "cases/generate/byte_choices.h"

namespace litecheck::fuzz {

// Holds one of the kernels' arithmetic utilities to the same sum done in 128 bits or long double,
// on arguments of any bit pattern.
void check_a_utility(cases::ByteChoices& choices);

// The name of the one that these choices pick.
std::string utility_name(cases::ByteChoices& choices);
uint32_t utility_count();

}  // namespace litecheck::fuzz
