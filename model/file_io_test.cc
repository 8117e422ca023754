#include "model/file_io.h"

#include "model/test_support.h"

namespace litecheck {
namespace {

namespace fs = std::filesystem;

TEST(FileIo, ReplacesAFileAndLeavesNoDraft) {
  const TemporaryFolder folder;
  folder.write("new/report", "first");
  folder.write("new/report", "second");
  EXPECT_EQ(folder.read("new/report"), "second");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path() / "new"), {}), 1);
}

TEST(FileIo, NeverWritesIntoTheOldFile) {
  const TemporaryFolder folder;
  folder.write("report", "first");
  fs::create_hard_link(folder.path() / "report", folder.path() / "held_by_a_reader");
  folder.write("report", "second");
  EXPECT_EQ(folder.read("held_by_a_reader"), "first");
}

TEST(FileIo, WritesThroughALink) {
  const TemporaryFolder folder;
  folder.write("real", "first");
  fs::create_symlink("real", folder.path() / "link");
  folder.write("link", "second");
  EXPECT_EQ(folder.read("real"), "second");
}

TEST(FileIo, NamesTheCause) {
  const TemporaryFolder folder;
  folder.write("file", "12345");
  EXPECT_THAT(read_file(folder.path() / "none", 10), FailsWith("No such file"));
  EXPECT_THAT(read_file(folder.path() / "file", 4), FailsWith("the limit is 4"));
  EXPECT_THAT(write_file_atomically("/dev/full", as_bytes("x")), FailsWith("No space"));
}

}  // namespace
}  // namespace litecheck
