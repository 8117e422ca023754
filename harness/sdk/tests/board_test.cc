#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;

struct Board {
  std::string_view core;
  std::string_view machine;
};
constexpr Board kCortexM4{"cortex-m4", "mps2-an386"};
constexpr Board kCortexM55{"cortex-m55", "mps3-an547"};

class Boards : public PluginFixture {
 protected:
  // Returns the command that runs it.
  std::string flash(Board board, std::string_view plugin, std::string_view flags = "") {
    must_run(
        std::format("arm-none-eabi-gcc {} -O2 -mcpu={} -mfloat-abi=hard -nostartfiles "
                    "--specs=nosys.specs {} -T {} {} "
                    "{} {} {} -o board.elf",
                    kStrictC, board.core, include(), source("harness/device/qemu_board.ld"),
                    source("harness/device/qemu_board.c"),
                    source("harness/device/litecheck_device.c"), source(plugin), flags));
    return std::format(
        "qemu-system-arm -M {} -display none -serial none -monitor none -semihosting -kernel "
        "board.elf",
        board.machine);
  }

  CliResult check(const std::string& command, const std::string& options) {
    return litecheck(std::format("check --target 'exec:exec {}' --jobs 1 {}", command, options));
  }
};

TEST_F(Boards, TheStarterPassesOnBothCores) {
  for (const Board board : {kCortexM4, kCortexM55}) {
    const CliResult result = check(flash(board, kStarter), "--cases 500");
    EXPECT_EQ(result.status, 0) << board.core << result.out << result.errors;
    EXPECT_EQ(result.report["level"], "kernel");
    EXPECT_EQ(result.report["checked"], 500);
  }
}

TEST_F(Boards, CasesAreSizedToItsMemory) {
  const CliResult large = check(flash(kCortexM4, kStarter), "--cases 300");
  const CliResult small =
      check(flash(kCortexM4, kStarter, "-DLITECHECK_BOARD_MEMORY=4096"), "--cases 300");
  EXPECT_EQ(small.status, 0) << small.out;
  EXPECT_GE(small.report["checked"], 295);
  EXPECT_LT(small.report["values"], large.report["values"]);
  expect_usage_error(
      "check --target 'exec:" + flash(kCortexM4, kStarter, "-DLITECHECK_BOARD_MEMORY=1024") + "'",
      "bytes of memory");
}

TEST_F(Boards, MemoryFaultsAreFoundWithGuardBytesAlone) {
  for (const PlantedFault& fault : memory_faults()) {
    const CliResult result =
        check(flash(kCortexM55, kPlanted, planting(fault.name) + fault.flags), "--cases 12");
    EXPECT_THAT(kinds(result), testing::AllOf(Contains(fault.kind), Each(fault.kind)))
        << result.out;
    EXPECT_THAT(result.out, HasSubstr(fault.detail));
  }
}

TEST_F(Boards, AWriteThatSkipsTheNearestBytesIsFound) {
  EXPECT_THAT(kinds(check(flash(kCortexM4, kPlanted, planting("stores-far")), "--cases 12")),
              Contains("overrun"));
}

TEST_F(Boards, AFaultOfTheCoreIsACrash) {
  const CliResult result = check(flash(kCortexM4, kPlanted, planting("traps")), "--cases 6");
  EXPECT_THAT(kinds(result), Contains("crash"));
  EXPECT_THAT(result.out, HasSubstr("the core took a fault"));
  EXPECT_THAT(check(flash(kCortexM4, kPlanted, planting("asserts")), "--cases 2").out,
              HasSubstr("assertion \"!has("));
}

TEST_F(Boards, OneIsReachedOverASerialPort) {
  // The board stays up behind a terminal device, as a real one does.
  folder_.write("board.sh", "cat | " + flash(kCortexM4, kStarter) + " | cat\n");
  const CliResult result = shell(
      "(socat pty,rawer,link=port,ignoreeof 'exec:sh board.sh' & board=$!; "
      "until [ -e port ]; do sleep 0.05; done; "
      "litecheck check --target 'exec:socat - ./port,rawer,b115200' --jobs 1 --cases 100 --json "
      "report.json; "
      "status=$?; kill $board; exit $status)");
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_EQ(result.report["checked"], 100);
}

}  // namespace
}  // namespace litecheck::harness
