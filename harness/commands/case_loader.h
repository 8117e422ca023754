#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "model/case_file.h"
#include "oracle/trial.h"

namespace litecheck::harness {

// The files themselves, and the .tflite files at any depth in the folders, in order of name. Linked
// folders are followed. Errors name the path.
std::vector<Result<std::filesystem::path>> list_case_files(std::span<const std::string> paths);

uint64_t max_file_bytes(const Limits& limits);

// Stored output shapes may be stale or empty, as LiteRT works them out itself. Refuses a layer that
// is too large to judge.
Status mend_shapes(Subgraph& graph, size_t layer, const Limits& limits,
                   std::set<std::string>& deviations);

// In words, each subgraph that invoking the main one does not run as a whole, with its signatures.
std::vector<std::string> other_subgraphs(const Model& model);

struct LoadedCase {
  // As it was given.
  Buffer file;
  Case test;
  // Of its first invocation.
  oracle::Trial trial;
  // What was mended while reading.
  std::set<std::string> deviations;
};

// For a case file whose main subgraph is one operator that the oracle knows, valid or not.
Result<LoadedCase> load_case(Buffer bytes, const Limits& limits,
                             const oracle::Criteria& criteria = {});
Result<LoadedCase> load_case(const std::filesystem::path& path, const Limits& limits,
                             const oracle::Criteria& criteria);

// Calls `visit(path, loaded)` for each case file, and prints an error for one that cannot be read
// or that it refuses. Returns whether there was none.
bool for_each_case(std::span<const std::string> paths, const Limits& limits,
                   const oracle::Criteria& criteria,
                   const std::function<Status(const std::filesystem::path&, LoadedCase)>& visit);

// One invocation of such a case. Its `wanted` answer, if it has one, must be a legal one.
Result<oracle::Trial> trial_of(const Case& test, size_t invocation, const Limits& limits,
                               const oracle::Criteria& criteria, std::set<std::string>& deviations);

}  // namespace litecheck::harness
