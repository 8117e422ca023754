#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/result.h"

namespace litecheck::harness {

// A file or a folder that a run will write.
struct Destination {
  std::string option;
  std::string path;
  bool is_folder = false;
};

// Before the run, so that its results are not lost at the end: each can be written, and no file is
// another one, one of the run's `inputs`, or a .tflite file.
Status check_destinations(std::span<const Destination> destinations,
                          std::span<const std::string> inputs);

struct ReportFile {
  std::string path;
  std::function<std::string()> format;
};

// A file that cannot be written goes to `on_error`, which changes the run's result. The others are
// then written again, so that each tells the real exit status.
void save_reports(std::vector<ReportFile> files,
                  const std::function<void(std::string error)>& on_error);

}  // namespace litecheck::harness
