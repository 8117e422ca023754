#pragma once

#include <memory>
#include <string>

#include "harness/support/child_process.h"

namespace litecheck::harness {

// Zeroed bytes that another process of this machine can map too, and that outlast its crash.
class SharedMemory {
 public:
  // Both are null where the system does not allow it.
  static std::unique_ptr<SharedMemory> create(size_t size);
  static std::unique_ptr<SharedMemory> open(const std::string& address, size_t size);

  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] void* data() const { return data_; }
  // For `open`. On another machine, or in another container, it leads to nothing.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  SharedMemory() = default;
  static std::unique_ptr<SharedMemory> map(FileDescriptor file, size_t size);

  FileDescriptor file_;
  void* data_ = nullptr;
  size_t size_ = 0;
  std::string address_;
};

}  // namespace litecheck::harness
