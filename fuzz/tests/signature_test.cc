#include "fuzz/tool/signature.h"

#include <gmock/gmock.h>

namespace litecheck::fuzz {
namespace {

std::string overflow_in(const std::string& function, const std::string& address) {
  return "==1==ERROR: AddressSanitizer: heap-buffer-overflow on address " + address +
         "\n    #0 0x1 in __asan_memcpy (/src/bin/fuzz+0x1)\n"
         "    #1 0x2 in std::copy /usr/include/c++/12/model/algo.h:5:1\n"
         "    #2 0x3 in clamp /src/build/include/kernels/kernels/activation_range.h:30:3\n"
         "    #3 0x4 in " +
         function +
         " /my src/kernels/ops/relu.cc:12:5\n"
         "    #4 0x5 in invoke /src/kernels/interpreter.cc:60:1\n\n"
         "allocated by thread T0 here:\n    #0 0x6 in run /src/model/reader.cc:1:1\n";
}

TEST(Signature, IsThePlaceInOurCodeWhateverTheTypeOrAddress) {
  const Diagnosis first = diagnose(overflow_in("relu<signed char>(int)", "0x10"));
  EXPECT_EQ(first.signature, "crash at kernels/activation_range.h:30 from kernels/ops/relu.cc:12");
  EXPECT_EQ(first.signature, diagnose(overflow_in("relu<float>(int)", "0x20")).signature);
  EXPECT_EQ(first.stack.size(), 3U);
}

TEST(Signature, OfAHangIsItsFile) {
  EXPECT_EQ(
      diagnose("ERROR: libFuzzer: timeout after 2 seconds\n" + overflow_in("relu", "")).signature,
      "timeout in kernels/ops/relu.cc");
}

TEST(Signature, OfAFailedCheckIsWhatItSays) {
  const Diagnosis check =
      diagnose("litecheck failure: wrong value: DIV\ngot 3\n" + overflow_in("f", ""));
  EXPECT_EQ(std::tie(check.kind, check.signature, check.detail),
            std::tuple("check", "wrong value: DIV", "got 3"));
}

}  // namespace
}  // namespace litecheck::fuzz
