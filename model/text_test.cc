#include "model/text.h"

#include <gtest/gtest.h>

namespace litecheck {
namespace {

TEST(Text, EscapesWhatATerminalOrXmlWouldActOn) {
  EXPECT_EQ(printable("a\x1b[2Jb\n\tc"), "a\\x1b[2Jb\n\tc");
  EXPECT_EQ(printable_line("a\nb"), "a\\x0ab");
  EXPECT_EQ(printable(std::string("a\0b", 3)), "a\\x00b");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");  // The one-character CSI.
}

TEST(Text, KeepsUtf8AndEscapesOtherBytes) {
  EXPECT_EQ(printable("größe 日本"), "größe 日本");
  EXPECT_EQ(printable("\xff\xe6\x97"), "\\xff\\xe6\\x97");
}

TEST(Text, HidesNumbersButNotNames) {
  EXPECT_EQ(without_numbers("int8 at 0x7ffe12, scale -0.25, line 7"), "int8 at #, scale #, line #");
}

TEST(Text, ParsesOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number<uint64_t>("010"), 10U);
  EXPECT_EQ(parse_number<double>("-2.5e1"), -25.0);
  EXPECT_FALSE(parse_number<uint64_t>("-1"));
  EXPECT_FALSE(parse_number<uint64_t>("18446744073709551616"));
  EXPECT_FALSE(parse_number<int>("12x"));
  EXPECT_FALSE(parse_number<double>("nan"));
}

}  // namespace
}  // namespace litecheck
