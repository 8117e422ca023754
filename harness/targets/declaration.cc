#include "harness/targets/declaration.h"

#include <cstring>

#include "kernels/plan.h"
#include "model/file_io.h"
#include "model/text.h"
#include "model/weight_form.h"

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
constexpr size_t kMaxNameLength = 100;
// Room for the guards of a small case.
constexpr uint32_t kLeastDeviceBytes = 2048;

Status check_version(uint32_t version) {
  LITECHECK_REQUIRE(version == LITECHECK_ABI_VERSION || version == LITECHECK_ABI_VERSION_NAMED,
                    "it was built for version {} of <litecheck/target.h>, and this litecheck has "
                    "version {}; build it again against this one's header",
                    version, LITECHECK_ABI_VERSION);
  return {};
}

Status check_kernel(const DeclaredKernel& kernel) {
  const kernels::Kernel* row = kernels::reference_kernels().find(kernel.op);
  LITECHECK_REQUIRE(row != nullptr && row->plan != nullptr, "{} has no kernel-level call",
                    op_name(kernel.op));
  const DataType type = kernel.data_type();
  const bool is_int4 =
      type == DataType::INT4 && weight_forms(kernel.op).int4_data.contains(DataType::INT8);
  LITECHECK_REQUIRE(
      static_cast<int32_t>(type) == kernel.type && (is_int4 || row->types.contains(type)),
      "{} does not take {}", op_name(kernel.op), type_name(type));
  LITECHECK_REQUIRE(is_int4 || kernels::kCallTypes.contains(type),
                    "{} has no kernel-level call in {}", op_name(kernel.op), type_name(type));
  LITECHECK_REQUIRE(
      std::popcount(kernel.alignment) <= 1 && kernel.alignment <= LITECHECK_MAX_ALIGNMENT,
      "the alignment {} is not a power of two up to {}", kernel.alignment, LITECHECK_MAX_ALIGNMENT);
  LITECHECK_REQUIRE(kernel.over_read <= LITECHECK_MAX_OVER_READ, "the over-read {} is above {}",
                    kernel.over_read, LITECHECK_MAX_OVER_READ);
  LITECHECK_REQUIRE(kernel.in_place <= LITECHECK_IN_PLACE_MUST,
                    "in_place is {}, which is no LITECHECK_IN_PLACE value", kernel.in_place);
  return {};
}

// It goes into commands, tests' names and known-failures files as it is.
Status check_name(std::string_view name) {
  const auto is_plain = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || std::strchr("_.:-", letter) != nullptr);
  };
  LITECHECK_REQUIRE(!name.empty() && name.size() <= kMaxNameLength && name[0] != '-' &&
                        std::ranges::all_of(name, is_plain),
                    "'{:.100}' is no name of 1 to {} letters, digits and \"_.:-\"",
                    printable_line(name), kMaxNameLength);
  return {};
}

Result<Declaration> checked(Declaration declaration) {
  for (size_t i = 0; i < declaration.kernels.size(); ++i) {
    const DeclaredKernel& kernel = declaration.kernels[i];
    const std::string& name = declaration.label(i).name;
    Status status = check_kernel(kernel);
    if (status && declaration.has_names()) status = check_name(name);
    LITECHECK_REQUIRE(status, "kernel {} of its list: {}", i, status.error());
    LITECHECK_REQUIRE(declaration.find(kernel.op, kernel.data_type(), name) == i,
                      "it lists {} {} twice; give each variant a name of its own, in "
                      "LITECHECK_NAMED_KERNELS",
                      op_name(kernel.op), type_name(kernel.data_type()));
  }
  return declaration;
}

// Each name and each list of preconditions ends with a 0.
Buffer label_bytes(const Declaration& declaration) {
  std::string text;
  for (const auto& [name, when] : declaration.labels)
    text += std::format("{0}{2}{1}{2}", name, when, '\0');
  return Buffer::copy_of(std::string_view(text));
}

// From the reply's third blob, and their labels from the fourth, if there is one.
Result<Declaration> with_kernels(Declaration declaration, const Frame& reply) {
  const Buffer& blob = reply.blobs[2];
  LITECHECK_REQUIRE(blob.size() % sizeof(DeclaredKernel) == 0, "its list of kernels is garbled");
  declaration.kernels.assign_range(blob.as<DeclaredKernel>());
  if (reply.blobs.size() == 3 || reply.blobs[3].empty()) return checked(std::move(declaration));
  const auto texts = std::views::split(as_text(reply.blobs[3].bytes()), '\0') |
                     std::ranges::to<std::vector<std::string>>();
  LITECHECK_REQUIRE(texts.size() == 2 * declaration.kernels.size() + 1,
                    "its list of names is garbled");
  for (size_t i = 0; i + 1 < texts.size(); i += 2)
    declaration.labels.push_back({texts[i], texts[i + 1]});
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
  return with_kernels({.host = Declaration::Host::kDevice, .memory_bytes = words[1]}, reply);
}

}  // namespace

const KernelLabel& Declaration::label(size_t kernel) const {
  static const KernelLabel kNone;
  return has_names() ? labels[kernel] : kNone;
}

std::optional<size_t> Declaration::find(OpCode op, DataType type, std::string_view name) const {
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (kernels[i].op == op && kernels[i].data_type() == type &&
        (name.empty() ? label(i).when.empty() : label(i).name == name))
      return i;
  }
  return std::nullopt;
}

bool Declaration::covers(OpCode op, DataType type) const {
  return !is_kernel_level() || std::ranges::any_of(kernels, [&](const DeclaredKernel& one) {
    return one.op == op && one.data_type() == type;
  });
}

litecheck_named_kernel entry_of(const litecheck_target& plugin, size_t index) {
  if (plugin.abi_version != LITECHECK_ABI_VERSION_NAMED)
    return {nullptr, nullptr, plugin.kernels[index]};
  return reinterpret_cast<const litecheck_named_kernel*>(plugin.kernels)[index];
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
    const auto [name, when, kernel] = entry_of(plugin, i);
    if (plugin.abi_version == LITECHECK_ABI_VERSION_NAMED)
      declaration.labels.push_back({name == nullptr ? "" : name, when == nullptr ? "" : when});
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
           Buffer::copy_of(declaration->kernels), label_bytes(*declaration)}};
}

Result<Declaration> read_declaration(const Frame& reply) {
  if (reply.blobs.size() == 2 && as_text(reply.blobs[0].bytes()) == kAdapterMark)
    return Declaration{.adapter = printable_line(as_text(reply.blobs[1].bytes()))};
  if (reply.tag != kDoneTag || (reply.blobs.size() != 3 && reply.blobs.size() != 4))
    return Declaration{};
  const std::string_view mark = as_text(reply.blobs[0].bytes());
  const std::string text = printable_line(as_text(reply.blobs[1].bytes()));
  if (mark == kDeviceMark || mark == kDeviceRuntimeMark) return read_device(reply);
  if (mark == kUnfitMark) return fail("{}", text);
  if (mark != kWorkerMark) return Declaration{};
  LITECHECK_REQUIRE(text == kVersion, "it runs on litecheck {}, and this is {}; build it again",
                    text, kVersion);
  return with_kernels({.host = Declaration::Host::kPluginWorker}, reply);
}

}  // namespace litecheck::harness
