#include "harness/targets/fill.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "model/random.h"

namespace litecheck::harness {
namespace {

constexpr size_t kPeriod = 2048;

// Two periods each, so that a period can be read from any phase. Tables 2n and 2n + 1 are inverses.
using Tables = std::array<std::array<uint8_t, 2 * kPeriod>, 4>;

Tables make_tables() noexcept {
  Tables tables{};
  Random random(0);
  for (size_t i = 0; i < 2 * kPeriod; ++i) {
    tables[0][i] = i < kPeriod ? static_cast<uint8_t>(random.next()) : tables[0][i - kPeriod];
    tables[1][i] = static_cast<uint8_t>(~tables[0][i]);
    tables[2][i] = 0xFF;
  }
  return tables;
}

const Tables kTables = make_tables();

}  // namespace

Fill::Fill(uint8_t seed) : table_(seed % 8 >= 6 ? 2 + seed % 2U : 0), phase_(seed * size_t{7}) {}

Fill Fill::inverse() const {
  Fill other = *this;
  other.table_ ^= 1;
  return other;
}

const uint8_t* Fill::pattern_at(ptrdiff_t position) const {
  return &kTables[table_][(static_cast<size_t>(position) + phase_) % kPeriod];
}

void Fill::write(std::span<uint8_t> bytes, ptrdiff_t position) const {
  for (size_t done = 0; done < bytes.size(); done += kPeriod) {
    std::memcpy(&bytes[done], pattern_at(position), std::min(kPeriod, bytes.size() - done));
  }
}

const uint8_t* Fill::first_change(std::span<const uint8_t> bytes, ptrdiff_t position) const {
  const uint8_t* pattern = pattern_at(position);
  for (size_t done = 0; done < bytes.size(); done += kPeriod) {
    const uint8_t* part = &bytes[done];
    const size_t count = std::min(kPeriod, bytes.size() - done);
    if (std::memcmp(part, pattern, count) != 0)
      return std::mismatch(part, part + count, pattern).first;
  }
  return nullptr;
}

}  // namespace litecheck::harness
