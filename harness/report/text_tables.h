#pragma once

#include "harness/report/report.h"

namespace litecheck::harness {

// Of the layers of a model, or else of the ops and types.
std::string main_table(const Report& report, Length length);
// Of a long list, a short report leaves out the named kernels that passed.
std::string kernel_table(const Report& report, Length length);

}  // namespace litecheck::harness
