#include "harness/support/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <format>
#include <random>

namespace litecheck::harness {

std::unique_ptr<SharedMemory> SharedMemory::map(FileDescriptor file, size_t size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  if (data == MAP_FAILED) return nullptr;
  std::unique_ptr<SharedMemory> memory(new SharedMemory);
  memory->file_ = std::move(file);
  memory->data_ = data;
  memory->size_ = size;
  return memory;
}

// The address is the file's path and its name, which shows that the path means the same elsewhere.
std::unique_ptr<SharedMemory> SharedMemory::create(size_t size) {
  std::random_device random;
  const std::string name = std::format("litecheck-{:08x}{:08x}", random(), random());
  FileDescriptor file(memfd_create(name.c_str(), MFD_CLOEXEC));
  if (!file.is_open() || ftruncate(file.number(), static_cast<off_t>(size)) != 0) return nullptr;
  const std::string address = std::format("/proc/{}/fd/{} {}", getpid(), file.number(), name);
  std::unique_ptr<SharedMemory> memory = map(std::move(file), size);
  if (memory) memory->address_ = address;
  return memory;
}

std::unique_ptr<SharedMemory> SharedMemory::open(const std::string& address, size_t size) {
  const std::string path = address.substr(0, address.find(' '));
  const std::string name = address.substr(std::min(path.size() + 1, address.size()));
  std::error_code error;
  if (!name.starts_with("litecheck-") ||
      !std::filesystem::read_symlink(path, error).string().starts_with("/memfd:" + name) ||
      std::filesystem::file_size(path, error) != size)
    return nullptr;
  return map(FileDescriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC)), size);
}

SharedMemory::~SharedMemory() { munmap(data_, size_); }

}  // namespace litecheck::harness
