#include "harness/commands/export/c_literals.h"

#include <cmath>
#include <cstring>
#include <format>

#include "model/model.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr size_t kLineWidth = 96;

template <typename T>
std::string literal(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
    return std::format("{:#.9g}f", value);
  } else {
    return std::cmp_equal(value, INT64_MIN) ? "INT64_MIN" : std::to_string(value);
  }
}

std::string initializer(const litecheck_tensor& tensor) {
  return std::format(
      "{{.type = {}, .scale = {}, .zero_point = {}, .count = {}, .rank = {}, .shape = {{{}}}}}",
      c_type_constant(tensor.type), literal(tensor.scale), tensor.zero_point, tensor.count,
      tensor.rank, joined(std::span(tensor.shape, tensor.shape + std::max(tensor.rank, 1)), ", "));
}

std::string initializer(const litecheck_axis& axis) {
  return std::format(
      "{{.input = {}, .filter = {}, .stride = {}, .dilation = {}, .output = {}, .pad_before = {}, "
      ".pad_after = {}}}",
      axis.input, axis.filter, axis.stride, axis.dilation, axis.output, axis.pad_before,
      axis.pad_after);
}

std::string initializer(const litecheck_window& window) {
  return std::format("{{.batches = {},\n        .height = {},\n        .width = {}}}",
                     window.batches, initializer(window.height), initializer(window.width));
}

std::string initializer(const litecheck_clamp& clamp) {
  return std::format("{{.real_min = {}, .real_max = {}, .min = {}, .max = {}}}",
                     literal(clamp.real_min), literal(clamp.real_max), clamp.min, clamp.max);
}

std::string initializer(const litecheck_broadcast& broadcast) {
  std::vector<std::string> axes;
  for (const auto& [extent, left_step, right_step] : broadcast.axes) {
    axes.push_back(std::format("{{{}, {}, {}}}", extent, left_step, right_step));
  }
  return std::format("{{{{{}}}}}", joined(axes, ", "));
}

std::string initializer(const litecheck_multiplier& multiplier) {
  return std::format("{{.mantissa = {}, .shift = {}}}", multiplier.mantissa, multiplier.shift);
}

std::string initializer(int32_t value) { return literal(value); }
std::string initializer(float value) { return literal(value); }

}  // namespace

std::string c_array(std::string_view name, DataType type, ByteSpan bytes) {
  if (type == DataType::BOOL) type = DataType::UINT8;
  std::string text =
      std::format("static const {} {}[] = {{",
                  type == DataType::FLOAT32 ? "float" : type_name(type) + "_t", name);
  size_t line_start = 0;
  with_type(type, [&]<typename T>(T value) {
    for (size_t at = 0; at < bytes.size(); at += sizeof value) {
      std::memcpy(&value, &bytes[at], sizeof value);
      const std::string next = literal(value);
      if (at > 0) text += ',';
      if (text.size() + next.size() - line_start > kLineWidth) {
        line_start = text.size();
        text += "\n   ";
      }
      text += at > 0 ? ' ' + next : next;
    }
  });
  return text + "};\n";
}

std::string c_type_constant(int32_t type) {
  const auto named = static_cast<DataType>(type);
  if (named == DataType::COMPLEX64) return "LITECHECK_FLOAT32";
  const bool is_in_header = named != DataType::BOOL && named != DataType::FLOAT16;
  return (is_in_header ? "LITECHECK_" : "LCT_") + upper_case(type_name(named));
}

std::string c_initializer(const litecheck_params& params) {
  // A binding of every field, so that a new one cannot be forgotten here.
  const auto& [op, input, second, bias, output, clamp, window, input_channels, output_channels,
               rows, depth, is_per_channel, factor, broadcast, multiplier, left_multiplier,
               right_multiplier, input_shift] = params;
  std::string text = "{\n    .op = LITECHECK_" + op_name(static_cast<OpCode>(op));
  const auto add = [&]<typename T>(std::string_view name, const T& value) {
    const std::string written = initializer(value);
    if (written != initializer(T{})) text += std::format(",\n    .{} = {}", name, written);
  };
  add("input", input);
  add("second", second);
  add("bias", bias);
  add("output", output);
  add("clamp", clamp);
  add("window", window);
  add("input_channels", input_channels);
  add("output_channels", output_channels);
  add("rows", rows);
  add("depth", depth);
  add("is_per_channel", is_per_channel);
  add("factor", factor);
  add("broadcast", broadcast);
  add("multiplier", multiplier);
  add("left_multiplier", left_multiplier);
  add("right_multiplier", right_multiplier);
  add("input_shift", input_shift);
  return text + '}';
}

std::string c_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : printable_line(text)) {
    // Two question marks could start a trigraph.
    if (letter == '"' || letter == '\\' || letter == '?') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace litecheck::harness
