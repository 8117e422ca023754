#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "model/case_file.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {

// The files themselves, and the .tflite files at any depth in the folders, in order of name. Linked
// folders are followed. Errors name the path.
std::vector<Result<std::filesystem::path>> list_case_files(std::span<const std::string> paths);

uint64_t max_file_bytes(const Limits& limits);

// In words, each subgraph that invoking the main one cannot lead to, with its signatures.
std::vector<std::string> other_subgraphs(const Model& model);

// Its trial is of all its invocations.
struct LoadedCase : oracle::GraphTrial {
  // As it was given.
  Buffer file;
  // What was mended while reading.
  std::set<std::string> deviations;
  // Unless it is one, the trial is of one operator, valid or not, and has no sharpness.
  bool is_graph = false;
};

// A `wanted` answer, if the file has one, must be a legal one.
Result<LoadedCase> load_case(Buffer bytes, const Limits& limits,
                             const oracle::Criteria& criteria = {},
                             uint64_t max_calls = WalkLimits{}.calls);
Result<LoadedCase> load_case(const std::filesystem::path& path, const Limits& limits,
                             const oracle::Criteria& criteria);

// Calls `visit(path, loaded)` for each case file, and prints an error for one that cannot be read
// or that it refuses. Returns whether there was none.
bool for_each_case(std::span<const std::string> paths, const Limits& limits,
                   const oracle::Criteria& criteria,
                   const std::function<Status(const std::filesystem::path&, LoadedCase)>& visit);

// The same case, up to that many invocations.
Result<LoadedCase> first_invocations(LoadedCase loaded, size_t count, const Limits& limits);
// In words, the output values whose intervals are too wide to catch anything, if there are any.
std::optional<std::string> unjudged_values(const LoadedCase& loaded);

}  // namespace litecheck::harness
