#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace litecheck::harness {

struct JunitTest {
  enum class Result : uint8_t { kPassed, kFailure, kError, kSkipped };

  std::string group;
  std::string name;
  Result result = Result::kPassed;
  std::string message{};
  std::string type{};
  std::string text{};
};

struct JunitSuite {
  std::string name;
  std::optional<uint64_t> seed{};
  double seconds = 0;
  std::vector<JunitTest> tests{};
  std::vector<std::string> notes{};

  // Each becomes a test, so that a run that went wrong cannot look green.
  void add_errors(std::vector<std::string> errors, bool was_interrupted);
};

std::string to_xml(const JunitSuite& suite);

}  // namespace litecheck::harness
