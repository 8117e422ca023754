#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/support/seconds.h"
#include "model/result.h"

namespace litecheck::harness {

// What this process may use, which in a container is less than the machine has.
size_t available_cores();

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() { close(); }

  void close();
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

// A program on three pipes. It has a process group of its own, so that Ctrl-C does not reach it
// and pass for a crash, and so that whatever it starts ends with it. The group
// ends with this process too, however that dies.
class ChildProcess {
 public:
  static Result<std::unique_ptr<ChildProcess>> start(const std::vector<std::string>& arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Writes what it can of `input` and drops that from the view, waits up to `patience` for
  // something to happen, and appends what the program wrote. Returns whether anything did happen.
  bool pump(std::string_view& input, std::string& output, std::string& errors, Seconds patience);

  // The destructor then sends SIGTERM first, and gives the program some seconds to end.
  void warn_before_killing() { is_warned_ = true; }

  void close_input() { input_.close(); }
  [[nodiscard]] bool is_output_open() const { return output_.is_open(); }

  struct Ending {
    bool is_clean;
    // "exited with status 3", or "was killed by signal 11 (Segmentation fault)".
    std::string text;

 // Of an exit status, or a signal negated.
 static Ending of(int status);
};
  // Empty while it runs.
  [[nodiscard]] std::optional<Ending> ending() const;

 private:
  ChildProcess() = default;

  pid_t id_ = 0;
  bool is_warned_ = false;
  // A shell that kills the group when the lifeline closes.
  pid_t watchdog_ = 0;
  FileDescriptor lifeline_;
  FileDescriptor input_;
  FileDescriptor output_;
  FileDescriptor errors_;
};

}  // namespace litecheck::harness
