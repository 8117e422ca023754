#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace litecheck::cases {

// Its fraction, as a share of 2^64.
inline constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// SplitMix64. The standard library's distributions differ between platforms, so none is used.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t mixed = state_ += kGoldenRatio;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }
  // For 1 <= count <= 2^32.
  uint64_t below(uint64_t count) { return ((next() >> 32) * count) >> 32; }

 private:
  uint64_t state_;
};

// One seed from several numbers, each of which changes all of it.
uint64_t combine_seeds(std::initializer_list<uint64_t> parts);

// What a whole case leans towards.
enum class Theme : uint8_t {
  kPlain,
  kBusy,  // Many options at once, and nothing that could hide an error.
  kHuge,  // More elements than 16 bits can count.
};

// Where a generator's decisions come from: a seed, RapidCheck or a fuzzer's bytes. Zero is the
// simplest answer to every question. Draw once in a statement, because compilers evaluate
// arguments and operands in different orders.
class Choices {
 public:
  Choices() = default;
  Choices(const Choices&) = delete;
  Choices& operator=(const Choices&) = delete;
  virtual ~Choices() = default;

  // For count >= 1.
  virtual uint32_t below(uint32_t count) = 0;

  // The same, for the choice that says most about a case. A series spreads its answers evenly
  // instead of leaving them to chance, so no kind of case is long in coming.
  virtual uint32_t in_turn(uint32_t count) { return below(count); }

  // Both ends are included.
  int32_t between(int32_t low, int32_t high) {
    return low + static_cast<int32_t>(below(static_cast<uint32_t>(high - low) + 1));
  }
  bool percent(uint32_t chance) { return below(100) >= 100 - chance; }
  // For an option that busy cases take more often, so that rare options meet.
  bool option(uint32_t chance, uint32_t when_busy) {
    return percent(theme_ == Theme::kBusy ? when_busy : chance);
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(static_cast<uint32_t>(items.size()))];
  }
  // In [2^low, 2^high), with each octave as likely as the next. Exact in float32.
  double magnitude(int32_t low, int32_t high);

  [[nodiscard]] Theme theme() const { return theme_; }
  void set_theme(Theme theme) { theme_ = theme; }

 private:
  Theme theme_ = Theme::kPlain;
};

class SeededChoices final : public Choices {
 public:
  explicit SeededChoices(uint64_t seed) : random_(seed) {}
  // For one case of a series.
  SeededChoices(uint64_t series_seed, uint64_t index);
  uint32_t below(uint32_t count) override { return static_cast<uint32_t>(random_.below(count)); }
  uint32_t in_turn(uint32_t count) override;

 private:
  Random random_;
  // As a share of 2^64. It serves once.
  std::optional<uint64_t> turn_;
};

}  // namespace litecheck::cases
