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

std::string initializer(const litecheck_part& part) {
  return std::format("{{{}, {}, {}}}", part.extent, literal(part.scale), part.zero_point);
}

std::string initializer(const litecheck_gate_params& gate) {
  return std::format("{{{}, {}, {}, {}}}", literal(gate.input_scale), literal(gate.recurrent_scale),
                     initializer(gate.input_multiplier), initializer(gate.recurrent_multiplier));
}

// Without the zeros at its end.
template <typename T>
std::string list_initializer(std::span<const T> items) {
  std::vector<std::string> texts;
  for (const T& item : items) texts.push_back(initializer(item));
  while (texts.size() > 1 && texts.back() == initializer(T{})) texts.pop_back();
  return std::format("{{{}}}", joined(texts, ", "));
}

std::string initializer(const litecheck_svdf& svdf) {
  const auto& [rank, memory, state, time_scale, feature_multiplier] = svdf;
  return std::format("{{{}, {},\n        {},\n        {}, {}}}", rank, memory, initializer(state),
                     literal(time_scale), initializer(feature_multiplier));
}

std::string initializer(const litecheck_lstm& lstm) {
  const auto& [time_steps, is_time_major, gates, cell_scale, cell_clamp, forget, input, output] =
      lstm;
  return std::format("{{{}, {},\n        {},\n        {}, {},\n        {}, {}, {}}}", time_steps,
                     is_time_major, list_initializer<litecheck_gate_params>(gates),
                     literal(cell_scale), initializer(cell_clamp), initializer(forget),
                     initializer(input), initializer(output));
}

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
               right_multiplier, input_shift, kernel_index, transposes_left, transposes_right,
               permutation, is_reduced, pad_before, pad_after, axis, part_count, parts, svdf,
               lstm] = params;
  std::string text = "{\n    .op = LITECHECK_" + op_name(static_cast<OpCode>(op));
  const auto add = [&]<typename T>(std::string_view name, const T& value) {
    const std::string written = initializer(value);
    if (written != initializer(T{})) text += std::format(",\n    .{} = {}", name, written);
  };
  const auto add_list = [&]<typename T>(std::string_view name, std::span<const T> items) {
    const std::string written = list_initializer(items);
    if (written != std::format("{{{}}}", initializer(T{})))
      text += std::format(",\n    .{} = {}", name, written);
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
  add("kernel_index", kernel_index);
  add("transposes_left", transposes_left);
  add("transposes_right", transposes_right);
  add_list("permutation", std::span<const int32_t>(permutation));
  add_list("is_reduced", std::span<const int32_t>(is_reduced));
  add_list("pad_before", std::span<const int32_t>(pad_before));
  add_list("pad_after", std::span<const int32_t>(pad_after));
  add("axis", axis);
  add("part_count", part_count);
  add_list("parts", std::span<const litecheck_part>(parts));
  add("svdf", svdf);
  add("lstm", lstm);

  return text + '}';
}

std::string c_string(std::string_view text) { return c_exact_string(printable_line(text)); }

std::string c_exact_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    // Two question marks could start a trigraph.
    if (letter == '"' || letter == '\\' || letter == '?') quoted += '\\';
    const auto code = static_cast<unsigned char>(letter);
    quoted += code < ' ' ? std::format("\\{:03o}", code) : std::string{letter};
  }
  return quoted + '"';
}

}  // namespace litecheck::harness
