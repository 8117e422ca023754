#include "harness/targets/declaration.h"

#include "kernels/plan.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// The first blob of a reply to hello that means something.
constexpr std::string_view kDeviceMark = "litecheck device";
constexpr std::string_view kDeviceRuntimeMark = "litecheck device runtime";
constexpr std::string_view kWorkerMark = "litecheck worker";
constexpr std::string_view kAdapterMark = "litecheck adapter";
constexpr std::string_view kUnfitMark = "litecheck unfit";

// Workers exchange plain structs, so both ends must be of one version.
constexpr std::string_view kVersion = LITECHECK_VERSION;
constexpr size_t kMaxKernels = 1000;
// Room for the guards of a small case.
constexpr uint32_t kLeastDeviceBytes = 2048;

Status check_version(uint32_t version) {
  LITECHECK_REQUIRE(version == LITECHECK_ABI_VERSION,
                    "it was built for version {} of <litecheck/target.h>, and this litecheck has "
                    "version {}; build it again against this one's header",
                    version, LITECHECK_ABI_VERSION);
  return {};
}

Status check_kernel(const DeclaredKernel& kernel) {
  const kernels::Kernel* row = kernels::reference_kernels().find(kernel.op);
  LITECHECK_REQUIRE(row != nullptr && row->plan != nullptr, "{} has no kernel-level call",
                    op_name(kernel.op));
  LITECHECK_REQUIRE(static_cast<int32_t>(kernel.data_type()) == kernel.type &&
                        row->types.contains(kernel.data_type()),
                    "{} does not take {}", op_name(kernel.op), type_name(kernel.data_type()));
  LITECHECK_REQUIRE(!is_exact(kernel.data_type()), "{} has no kernel-level call in {}",
                    op_name(kernel.op), type_name(kernel.data_type()));
  LITECHECK_REQUIRE(
      std::popcount(kernel.alignment) <= 1 && kernel.alignment <= LITECHECK_MAX_ALIGNMENT,
      "the alignment {} is not a power of two up to {}", kernel.alignment, LITECHECK_MAX_ALIGNMENT);
  LITECHECK_REQUIRE(kernel.over_read <= LITECHECK_MAX_OVER_READ, "the over-read {} is above {}",
                    kernel.over_read, LITECHECK_MAX_OVER_READ);
  LITECHECK_REQUIRE(kernel.in_place <= LITECHECK_IN_PLACE_MUST,
                    "in_place is {}, which is no LITECHECK_IN_PLACE value", kernel.in_place);
  return {};
}

Result<Declaration> checked(Declaration declaration) {
  for (size_t i = 0; i < declaration.kernels.size(); ++i) {
    const DeclaredKernel& kernel = declaration.kernels[i];
    const Status status = check_kernel(kernel);
    LITECHECK_REQUIRE(status, "kernel {} of its list: {}", i, status.error());
    LITECHECK_REQUIRE(declaration.find(kernel.op, kernel.data_type()) == &kernel,
                      "it lists {} {} twice; give each variant a plug-in of its own",
                      op_name(kernel.op), type_name(kernel.data_type()));
  }
  return declaration;
}

Result<Declaration> with_kernels(Declaration declaration, const Buffer& blob) {
  LITECHECK_REQUIRE(blob.size() % sizeof(DeclaredKernel) == 0, "its list of kernels is garbled");
  const auto kernels = blob.as<DeclaredKernel>();
  declaration.kernels.assign(kernels.begin(), kernels.end());
  return checked(std::move(declaration));
}

Result<Declaration> read_runtime(const Frame& reply) {
  const auto words = reply.blobs[1].as<uint32_t>();
  const auto arenas = reply.blobs[2].as<uint32_t>();
  LITECHECK_REQUIRE(words.size() == 3 && arenas.size() == 3, "its reply to hello is garbled");
  LITECHECK_REQUIRE(
      words[1] >= uint64_t{arenas[0]} + kLeastDeviceBytes,
      "it declares {} bytes of memory, and a small model's arena takes {}; give it {}", words[1],
      arenas[0], uint64_t{2} * arenas[0] + uint64_t{4} * kLeastDeviceBytes);
  return Declaration{.host = Declaration::Host::kDevice,
                     .memory_bytes = words[1],
                     .runtime = DeclaredRuntime{words[2] != 0, {arenas[0], arenas[1], arenas[2]}}};
}

Result<Declaration> read_device(const Frame& reply) {
  const auto words = reply.blobs[1].as<uint32_t>();
  LITECHECK_REQUIRE(words.size() >= 2, "its reply to hello is garbled");
  LITECHECK_TRY(check_version(words[0]));
  LITECHECK_REQUIRE(words[1] >= kLeastDeviceBytes, "it declares {} bytes of memory; give it {}",
                    words[1], 2 * kLeastDeviceBytes);
  if (as_text(reply.blobs[0].bytes()) == kDeviceRuntimeMark) return read_runtime(reply);
  LITECHECK_REQUIRE(!reply.blobs[2].empty(),
                    "it lists no kernels; a whole runtime needs this version's litecheck_device.c");
  return with_kernels({.host = Declaration::Host::kDevice, .memory_bytes = words[1]},
                      reply.blobs[2]);
}

}  // namespace

const DeclaredKernel* Declaration::find(OpCode op, DataType type) const {
  const auto kernel = std::ranges::find_if(
      kernels, [&](const DeclaredKernel& one) { return one.op == op && one.data_type() == type; });
  return kernel == kernels.end() ? nullptr : &*kernel;
}

Result<Declaration> declaration_of(const litecheck_target& plugin) {
  LITECHECK_TRY(check_version(plugin.abi_version));
  const bool has_kernels = plugin.kernels != nullptr && plugin.kernel_count > 0;
  LITECHECK_REQUIRE(has_kernels != (plugin.run_model != nullptr),
                    "litecheck_plugin must have either kernels or run_model");
  LITECHECK_REQUIRE(plugin.kernel_count <= kMaxKernels, "it lists {} kernels; the limit is {}",
                    plugin.kernel_count, kMaxKernels);
  Declaration declaration{.host = Declaration::Host::kPluginWorker};
  for (size_t i = 0; has_kernels && i < plugin.kernel_count; ++i) {
    const litecheck_kernel& kernel = plugin.kernels[i];
    LITECHECK_REQUIRE(kernel.run != nullptr, "kernel {} of its list has no run function", i);
    declaration.kernels.push_back({static_cast<OpCode>(kernel.op), kernel.type,
                                   kernel.scratch_bytes != nullptr, kernel.alignment,
                                   kernel.over_read, kernel.in_place});
  }
  return checked(std::move(declaration));
}

Frame hello_reply(const Result<Declaration>& declaration) {
  if (!declaration) {
    return {kDoneTag, {Buffer::copy_of(kUnfitMark), Buffer::copy_of(declaration.error()), {}}};
  }
  return {kDoneTag,
          {Buffer::copy_of(kWorkerMark), Buffer::copy_of(kVersion),
           Buffer::copy_of(declaration->kernels)}};
}

Result<Declaration> read_declaration(const Frame& reply) {
  if (reply.blobs.size() == 2 && as_text(reply.blobs[0].bytes()) == kAdapterMark)
    return Declaration{.adapter = printable_line(as_text(reply.blobs[1].bytes()))};
  if (reply.tag != kDoneTag || reply.blobs.size() != 3) return Declaration{};
  const std::string_view mark = as_text(reply.blobs[0].bytes());
  const std::string text = printable_line(as_text(reply.blobs[1].bytes()));
  if (mark == kDeviceMark || mark == kDeviceRuntimeMark) return read_device(reply);
  if (mark == kUnfitMark) return fail("{}", text);
  if (mark != kWorkerMark) return Declaration{};
  LITECHECK_REQUIRE(text == kVersion, "it runs on litecheck {}, and this is {}; build it again",
                    text, kVersion);
  return with_kernels({.host = Declaration::Host::kPluginWorker}, reply.blobs[2]);
}

}  // namespace litecheck::harness
