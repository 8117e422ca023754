#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "model/random.h"

namespace litecheck::cases {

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

  // A series spreads its answers to each of the questions from here on evenly over its cases, so
  // no kind of case is long in coming.

  // Both ends are included.
  int32_t between(int32_t low, int32_t high) {
    const auto count = static_cast<uint32_t>(high - low) + 1;
    return low + static_cast<int32_t>(in_turn(count, static_cast<uint32_t>(low)));
  }
  bool percent(uint32_t chance) { return in_turn(100, chance) >= 100 - chance; }
  // For an option that busy cases take more often, so that rare options meet.
  bool option(uint32_t chance, uint32_t when_busy) {
    return percent(theme_ == Theme::kBusy ? when_busy : chance);
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[in_turn(static_cast<uint32_t>(items.size()), kPicks)];
  }
  // In [2^low, 2^high), with each octave as likely as the next. Exact in float32.
  double magnitude(int32_t low, int32_t high);

  [[nodiscard]] Theme theme() const { return theme_; }
  void set_theme(Theme theme) { theme_ = theme; }

 private:
  static constexpr uint32_t kPicks = 1000;

  // `topic` tells questions with the same count apart.
  virtual uint32_t in_turn(uint32_t count, uint32_t /*topic*/) { return below(count); }

  Theme theme_ = Theme::kPlain;
};

class SeededChoices final : public Choices {
 public:
  explicit SeededChoices(uint64_t seed) : random_(seed) {}
  // For one case of a series.
  SeededChoices(uint64_t series_seed, uint64_t index);
  uint32_t below(uint32_t count) override { return static_cast<uint32_t>(random_.below(count)); }

 private:
  uint32_t in_turn(uint32_t count, uint32_t topic) override;

  Random random_;
  // Cases take turns within blocks. A case that is in no series has none.
  std::optional<uint64_t> block_seed_;
  uint32_t place_in_block_ = 0;
  // How often each question has been asked, by a hash of it.
  std::array<uint32_t, 128> times_asked_{};
};

}  // namespace litecheck::cases
