#include "harness/targets/protocol.h"
#include "model/case_file.h"
#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;

struct Board {
  std::string_view compiler;
  std::string_view linker_script;
  std::string_view emulator;
};
constexpr Board kCortexM4{
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard -nostartfiles --specs=nosys.specs",
    "harness/device/qemu_board.ld", "qemu-system-arm -M mps2-an386"};
constexpr Board kCortexM55{
    "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -nostartfiles --specs=nosys.specs",
    "harness/device/qemu_board.ld", "qemu-system-arm -M mps3-an547"};
constexpr Board kRiscV{
    "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 --specs=picolibc.specs --oslib=semihost",
    "harness/device/qemu_riscv.ld", "qemu-system-riscv32 -M virt -bios none"};

class Boards : public PluginFixture {
 protected:
  // Returns the command that runs it.
  std::string flash(Board board, std::string_view plugin, std::string_view flags = "") {
    must_run(std::format("{} {} -O2 {} -T {} {} {} {} {} -lm -o board.elf", board.compiler,
                         kStrictC, include(), source(board.linker_script),
                         source("harness/device/qemu_board.c"),
                         source("harness/device/litecheck_device.c"), source(plugin), flags));
    return std::format("{} -display none -serial none -monitor none -semihosting -kernel board.elf",
                       board.emulator);
  }

  // As an option.
  std::string flash_runtime(Board board, std::string_view flags = "") {
    return std::format(" --target 'exec:exec {}' ", flash(board, kRuntime, flags));
  }

  // On this many ones.
  static Subgraph relu_of(int32_t count) {
    const std::vector ones(static_cast<size_t>(count), 1.0F);
    const Tensor input{DataType::FLOAT32, {count}, {}, Buffer::copy_of(ones)};
    return single_op_graph({.code = OpCode::RELU}, {input}, {{input.type, input.shape}});
  }

  CliResult check(const std::string& command, const std::string& options) {
    return litecheck(std::format("check --target 'exec:exec {}' --jobs 1 {}", command, options));
  }
};

TEST_F(Boards, TheStarterPassesOnEveryCore) {
  for (const Board board : {kCortexM4, kCortexM55, kRiscV}) {
    const CliResult result = check(flash(board, kStarter), "--cases 500");
    EXPECT_EQ(result.status, 0) << board.emulator << result.out << result.errors;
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
  EXPECT_THAT(
      kinds(check(flash(kCortexM4, kPlanted, planting("stores-far")), "--cases 12 --no-shrink")),
      Contains("overrun"));
}

TEST_F(Boards, AFaultOfTheCoreIsACrash) {
  for (const Board board : {kCortexM4, kRiscV}) {
    const CliResult result = check(flash(board, kPlanted, planting("traps")), "--cases 6");
    EXPECT_THAT(kinds(result), Contains("crash"));
    EXPECT_THAT(result.out, HasSubstr("the core took a fault"));
    EXPECT_THAT(check(flash(board, kPlanted, planting("asserts")), "--cases 2").out,
                HasSubstr("assertion \"!has("));
  }
}

TEST_F(Boards, APlannerFaultOfARuntimeIsFoundAndReplays) {
  const std::string graphs = "graphs --ops RELU,ADD,MUL --types float32 --graphs 60 --jobs 1";
  for (const Board board : {kCortexM4, kRiscV}) {
    SCOPED_TRACE(board.emulator);
    const std::string target = flash_runtime(board, planting("frees-at-first-use"));
    const CliResult planted = litecheck(graphs + target);
    ASSERT_THAT(kinds(planted), Contains("mismatch")) << planted.out << planted.errors;
    const Json finding = planted.findings()[0];
    EXPECT_THAT(finding["ops"].size(), testing::AllOf(testing::Ge(3U), testing::Le(4U)));
    const std::string file_on_board = finding["reproducer"].get<std::string>() + target;
    EXPECT_EQ(litecheck("replay " + file_on_board).status, 1);
    EXPECT_THAT(kinds(litecheck("model " + file_on_board)), testing::ElementsAre("whole-model"));

    flash_runtime(board);
    const CliResult sound = litecheck(graphs + target);
    EXPECT_EQ(sound.status, 0) << sound.out;
    EXPECT_GE(sound.report["checked"], 15);
    EXPECT_EQ(sound.report["level"], "model");
    EXPECT_EQ(litecheck("replay " + file_on_board).status, 0);
    EXPECT_EQ(litecheck("model " + file_on_board).status, 0);
  }
}

TEST_F(Boards, ARuntimesCasesAndGraphsAreSizedToItsMemory) {
  const CliResult result =
      litecheck("check --ops RELU --types float32,int8 --cases 60 --graphs 20 --jobs 1" +
                flash_runtime(kCortexM4, "-DLITECHECK_BOARD_MEMORY=4096"));
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_GE(result.report["checked"], 125);
  EXPECT_THAT(result.report.dump(), testing::Not(HasSubstr("does not fit")));
}

TEST_F(Boards, AModelThatDoesNotFitIsUncheckedAndNoFinding) {
  const std::string target = flash_runtime(kCortexM4, "-DLITECHECK_BOARD_MEMORY=16384");
  // The first leaves no room for its output, and the second none for itself.
  for (const int32_t count : {1100, 5000}) {
    folder_.write("large.tflite", write_case(case_of(relu_of(count))).bytes());
    for (const char* command : {"model", "replay"}) {
      const CliResult result = litecheck(command + target + "--fail-on-refusal large.tflite");

      EXPECT_EQ(result.status, 2) << result.out;
      EXPECT_THAT(result.findings(), testing::IsEmpty());
      EXPECT_THAT(result.out, HasSubstr("does not fit"));
    }
  }
}

TEST_F(Boards, ARuntimesMemoryFaultsAreFound) {
  for (const PlantedFault& fault :
       {PlantedFault{"marks-the-end", "overrun", "past the end of the arena"},
        PlantedFault{"patches-the-file", "changed-input", "wrote to the model"},
        PlantedFault{"expects-zeros", "memory-dependent", "change from call to call"}}) {
    const CliResult result =
        litecheck("check --ops RELU --types float32 --cases 3 --no-shrink --jobs 1" +
                  flash_runtime(kCortexM4, planting(fault.name)));
    EXPECT_THAT(kinds(result), Contains(fault.kind)) << result.out;
    EXPECT_THAT(result.out, HasSubstr(fault.detail));
  }
}

TEST_F(Boards, ARuntimeIsInvokedAgain) {
  Case test = case_of(relu_of(2));
  test.invocations.push_back({{{2}}, {Buffer::copy_of(std::array{3.0F, -4.0F})}});
  folder_.write("steps.tflite", write_case(test).bytes());
  const auto replay = [&](const std::string& flags) {
    return litecheck("replay steps.tflite" + flash_runtime(kRiscV, flags));
  };
  EXPECT_EQ(replay("").report["values"], 4);
  EXPECT_THAT(kinds(replay(planting("answers-once"))), Contains("shape"));
  // The device then looks for it under another name.
  const CliResult once = replay("-Wl,--wrap=litecheck_run_again");
  EXPECT_EQ(once.status, 2);
  EXPECT_EQ(once.report["values"], 2);
}

TEST_F(Boards, ARuntimeAnswersPlainRequestsAndStaysInStepAfterBadOnes) {
  const Buffer later = Buffer::copy_of(std::array{3.0F, -4.0F});
  const Frame again = again_request(std::array{Feed{{2}, later}});
  std::string requests;
  for (const Frame& request :
       {again, Frame{kImageRunTag, std::vector(5, later)}, Frame{99, {later}},
        run_request(relu_of(50000)), run_request(relu_of(2)), again})
    requests += encode(request);
  folder_.write("requests", requests);
  FrameReader reader;
  reader.feed(shell("cat requests | " + flash(kCortexM4, kRuntime)).out);
  const auto next = [&] { return reader.next(1000).value().value_or(Frame{UINT32_MAX}); };
  for (const uint32_t tag : {kRefusedTag, kRefusedTag, kRefusedTag, kNoRoomTag})
    EXPECT_EQ(next().tag, tag);
  for (const std::array values : {std::array{1.0F, 1.0F}, std::array{3.0F, 0.0F}})
    EXPECT_EQ(next(), (Frame{kDoneTag, {Buffer::copy_of(Shape{2}), Buffer::copy_of(values)}}));
}

TEST_F(Boards, CMakeBuildsAndTestsThemOrSaysWhatToInstall) {
  folder_.write("CMakeLists.txt", std::format(R"(
cmake_minimum_required(VERSION 4.4)
project(board C)
enable_testing()
set(source "{}")
add_executable(litecheck::litecheck IMPORTED)
set_target_properties(litecheck::litecheck PROPERTIES IMPORTED_LOCATION "{}/litecheck")
add_library(litecheck::target INTERFACE IMPORTED)
target_include_directories(litecheck::target INTERFACE ${{source}}/kernels/include)
set_property(GLOBAL PROPERTY LITECHECK_DEVICE_DIR ${{source}}/harness/device)
include(${{source}}/harness/sdk/cmake/LitecheckFunctions.cmake)

add_library(kernels OBJECT ${{source}}/{})
target_link_libraries(kernels PUBLIC litecheck::target)
target_compile_definitions(kernels PRIVATE PLANTED_FAULT="${{FAULT}}")
set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(plugin MODULE)
target_link_libraries(plugin PRIVATE kernels)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH ${{FINDS}})
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH ${{FINDS}})
foreach(core rv32imac cortex-m4 cortex-m55)
  litecheck_add_board_tests(plugin CORE ${{core}} MEMORY 8192 CASES 5 ARGS --no-shrink)
endforeach()
)",
                                              kSource, LITECHECK_BIN_DIR, kPlanted));
  EXPECT_THAT(shell("cmake -G Ninja -B build -DFINDS=OFF").errors,
              testing::ContainsRegex("apt-get[ \n]+install[ \n]+gcc-riscv64-unknown-elf"));
  must_run("(cmake -B build -DFINDS=ON -DFAULT=none && cmake --build build)");
  const CliResult sound = shell("ctest --test-dir build");
  EXPECT_THAT(sound.out, HasSubstr("plugin.rv32imac.RELU.float32"));
  EXPECT_THAT(sound.out, testing::ContainsRegex("100% tests passed.* out of 3"));
  must_run("(cmake -B build -DFAULT=leaky && cmake --build build)");
  EXPECT_THAT(shell("ctest --test-dir build").out, HasSubstr("3 tests failed out of 3"));
  expect_usage_error("check --target 'exec:PATH=/nowhere qemu-system-riscv32 -M virt'",
                     "apt-get install qemu-system-misc");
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
