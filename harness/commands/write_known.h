#pragma once

#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// Whether the file, if there is one yet, can be added to.
Status check_known_file(const std::filesystem::path& path);

// Adds entries to the end of the file for the findings that it does not excuse yet, and says in the
// report what it did. A new file includes `in_use`, whose failures the report does not have.
Status write_known(const std::filesystem::path& path,
                   const std::optional<std::filesystem::path>& in_use, const RunSettings& settings,
                   Report& report);

}  // namespace litecheck::harness
