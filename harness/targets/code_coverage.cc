#include "harness/targets/code_coverage.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace litecheck::harness {
namespace {

// The coverage runtimes are static libraries that export nothing, so dlsym cannot find their
// functions. The symbol table in the file has them.
class SymbolTable {
 public:
  // Empty for a file that is stripped, or no ELF file.
  explicit SymbolTable(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    const auto header = read<ElfW(Ehdr)>(0, sizeof(ElfW(Ehdr)));
    if (header.empty()) return;
    sections_ = read<ElfW(Shdr)>(header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
    for (const auto& section : sections_) {
      if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections_.size()) continue;
      symbols_ = read<ElfW(Sym)>(section.sh_offset, section.sh_size);
      const auto& names = sections_[section.sh_link];
      names_ = read<char>(names.sh_offset, names.sh_size);
      names_.push_back('\0');
    }
  }

  // Null unless the file defines it.
  [[nodiscard]] const ElfW(Sym) * find(std::string_view name) const {
    const auto symbol = std::ranges::find_if(symbols_, [&](const auto& one) {
      return one.st_shndx != SHN_UNDEF && one.st_shndx < sections_.size() &&
             one.st_name < names_.size() && name == &names_[one.st_name];
    });
    return symbol == symbols_.end() ? nullptr : &*symbol;
  }

  // The value that a character array starts with.
  std::string text_of(std::string_view name) {
    const auto* symbol = find(name);
    if (symbol == nullptr || sections_[symbol->st_shndx].sh_type == SHT_NOBITS) return "";
    const auto& section = sections_[symbol->st_shndx];
    const auto text =
        read<char>(section.sh_offset + symbol->st_value - section.sh_addr, symbol->st_size);
    return {text.begin(), std::ranges::find(text, '\0')};
  }

 private:
  template <typename T>
  std::vector<T> read(uint64_t offset, uint64_t bytes) {
    const std::streamoff size = file_.seekg(0, std::ios::end).tellg();
    if (size < 0 || std::cmp_greater(std::max({offset, bytes, offset + bytes}), size)) return {};
    std::vector<T> values(bytes / sizeof(T));
    file_.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
    return values;
  }

  std::ifstream file_;
  std::vector<ElfW(Shdr)> sections_;
  std::vector<ElfW(Sym)> symbols_;
  std::vector<char> names_;
};

// Of GCC's --coverage, Clang's, and Clang's -fprofile-instr-generate.
constexpr std::array kCountWriters{"__gcov_exit", "llvm_writeout_files",
                                   "__llvm_profile_write_file"};
// Writing allocates, so it may wait for a lock that the dying code holds. That must still end as a
// crash, and not as a timeout.
constexpr unsigned kSecondsToWriteCounts = 4;

std::array<struct sigaction, NSIG> actions_before_coverage;
// Not destroyed, as a library's destructor may still crash.
std::vector<void (*)()>* count_writers = nullptr;

void block_termination() {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

void write_counts() {
  static std::atomic_flag has_started;
  if (has_started.test_and_set()) return;
  block_termination();
  alarm(kSecondsToWriteCounts);
  for (const auto write : *count_writers) write();
  alarm(0);
}

// The earlier handler gets a fault when the instruction runs again, with its address intact.
void write_counts_and_die(int number, siginfo_t* cause, void* /*context*/) {
  write_counts();
  sigaction(number, &actions_before_coverage[static_cast<size_t>(number)], nullptr);
  if (cause->si_code <= 0 || number == SIGTRAP) std::ignore = raise(number);
}

void write_counts_on_signals() {
  // For a stack that has overflowed.
  static std::array<char, 1 << 18> room;
  const stack_t stack{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = write_counts_and_die;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGTERM})
    sigaction(number, &action, &actions_before_coverage[static_cast<size_t>(number)]);
}

// GCC's ASan and UBSan are two libraries, each with a callback of its own.
void write_counts_after_sanitizers(const link_map* object) {
  while (object->l_prev != nullptr) object = object->l_prev;
  for (; object != nullptr; object = object->l_next) {
    void* handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void* set = handle == nullptr ? nullptr : dlsym(handle, "__sanitizer_set_death_callback");
    if (set != nullptr) reinterpret_cast<void (*)(void (*)())>(set)(write_counts);
  }
}

}  // namespace

void make_profiles_add_up(const std::filesystem::path& library) {
  constexpr const char* kVariable = "LLVM_PROFILE_FILE";
  const char* chosen = std::getenv(kVariable);
  std::string name = chosen == nullptr ? "" : chosen;
  if (name.empty()) name = SymbolTable(library).text_of("__llvm_profile_filename");
  if (name.empty()) name = "default.profraw";
  // %p is the process, and %m or %4m a file that all add to.
  for (const auto part : name | std::views::split('%') | std::views::drop(1)) {
    const auto letter = std::ranges::find_if(part, [](char c) { return c < '0' || c > '9'; });
    if (letter != part.end() && (*letter == 'p' || *letter == 'm')) return;
  }
  if (name.starts_with("/dev/")) return;
  name.insert(name.size() - std::filesystem::path(name).extension().string().size(), "-%m");
  setenv(kVariable, name.c_str(), /*replace=*/1);
}

void save_counts_on_death(void* library) {
  link_map* first = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&first));
  std::vector<void (*)()> writers;
  for (const link_map* object = first; object != nullptr; object = object->l_next) {
    const SymbolTable symbols(object->l_name);
    for (const char* name : kCountWriters) {
      if (const auto* symbol = symbols.find(name)) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
        writers.push_back(reinterpret_cast<void (*)()>(object->l_addr + symbol->st_value));
      }
    }
  }
  if (writers.empty()) return;
  count_writers = new auto(std::move(writers));
  write_counts_on_signals();
  write_counts_after_sanitizers(first);
  // The runtimes' own writing at exit must not be cut short.
  std::atexit(block_termination);
}

}  // namespace litecheck::harness
