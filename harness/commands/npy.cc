#include "harness/commands/npy.h"

#include <cmath>
#include <ranges>

#include "model/file_io.h"
#include "model/text.h"
#include "model/validate.h"
#include "oracle/coordinates.h"

namespace litecheck::harness {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3), }
std::string_view value_of(std::string_view header, std::string_view key, std::string_view opening,
                          std::string_view closing) {
  const size_t place = header.find(key);
  const size_t start = header.find_first_of(opening, header.find(':', place));
  if (place == std::string_view::npos || start == std::string_view::npos) return {};
  const std::string_view rest = header.substr(start + 1);
  return trimmed(rest.substr(0, rest.find_first_of(closing)));
}

Result<Shape> parse_shape(std::string_view text) {
  Shape shape;
  while (!trimmed(text).empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    const std::optional<int32_t> extent = parse_number<int32_t>(trimmed(item));
    LITECHECK_REQUIRE(extent && *extent >= 0 && shape.size() < 64,
                      "the .npy header has a shape that cannot be read");
    shape.push_back(*extent);
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return shape;
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// As numpy writes it, without the byte order: "f4", "i1", "u1".
std::string numpy_code(DataType type) {
  const std::string name = type_name(type);
  return std::format("{}{}", type == DataType::BOOL ? 'b' : name[0], element_size(type));
}

// "<i8" reads like int8, and is int64.
std::string name_of_code(std::string_view code) {
  for (const DataType type : schema::EnumValuesDataType()) {
    if (code.size() > 1 && code.substr(1) == numpy_code(type)) return type_name(type);
  }
  return std::format("'{}'", printable_line(code.substr(0, 20)));
}

Buffer in_native_order(ByteSpan data, const Shape& shape, DataType type, bool is_fortran,
                       bool is_big_endian) {
  const size_t size = element_size(type);
  const Shape reversed(shape.rbegin(), shape.rend());
  return Buffer::make<uint8_t>(data.size(), [&](std::span<uint8_t> bytes) {
    auto next = bytes.begin();
    oracle::for_each_position(shape, [&](oracle::Coordinates at) {
      if (is_fortran) std::reverse(at.begin(), at.begin() + std::ssize(shape));
      const ByteSpan element = data.subspan(
          static_cast<size_t>(oracle::index_of(is_fortran ? reversed : shape, at)) * size, size);
      // The parts of a complex number each have the byte order.
      for (size_t start = 0; start < size; start += value_size(type)) {
        const ByteSpan value = element.subspan(start, value_size(type));
        next = is_big_endian ? std::reverse_copy(value.begin(), value.end(), next)
                             : std::copy(value.begin(), value.end(), next);
      }
    });
  });
}

// The shape of one frame, for an array of that shape.
std::optional<Shape> frame_shape(const Shape& array, const Tensor& input) {
  for (size_t skipped = 0; skipped < 2 && skipped <= array.size(); ++skipped) {
    Shape rest(array.begin() + static_cast<ptrdiff_t>(skipped), array.end());
    if (squeezed(rest) == squeezed(input.shape)) return input.shape;
    const auto fits = [&](size_t axis) {
      return (input.open_axes >> axis & 1) != 0 || rest[axis] == input.shape[axis];
    };
    if (rest.size() == input.shape.size() &&
        std::ranges::all_of(std::views::iota(size_t{0}, rest.size()), fits))
      return rest;
  }
  if (array.size() == 1 && array[0] == element_count(input.shape)) return input.shape;
  return std::nullopt;
}

// As a converter's QUANTIZE would.
Result<Buffer> quantized(DataType type, const Buffer& reals, const Tensor& input) {
  std::vector<double> values = type == DataType::FLOAT64
                                   ? std::vector(std::from_range, reals.as<double>())
                                   : to_doubles(type, reals);
  for (double& value : values)
    value = std::round(value / input.scale()) + static_cast<double>(input.zero_point());
  const CodeRange codes = code_range(input.type);
  const auto outside = std::ranges::count_if(
      values, [&](double code) { return !(code >= codes.min - 1 && code <= codes.max + 1); });
  LITECHECK_REQUIRE(2 * outside <= std::ssize(values),
                    "most of its values are outside what the input can hold, {:g} to {:g}",
                    static_cast<double>(codes.min - input.zero_point()) * input.scale(),
                    static_cast<double>(codes.max - input.zero_point()) * input.scale());
  LITECHECK_REQUIRE(std::ranges::none_of(values, [](double code) { return std::isnan(code); }),
                    "it holds a NaN, which has no code");
  return from_doubles(input.type, values);
}

std::vector<Feed> in_frames(ByteSpan data, const Tensor& frame) {
  std::vector<Feed> frames;
  do {
    frames.push_back({frame.shape, Buffer::copy_of(data.first(frame.byte_size()))});
    data = data.subspan(frame.byte_size());
  } while (!data.empty());
  return frames;
}

}  // namespace

Result<std::vector<Feed>> read_input_frames(ByteSpan file, const Tensor& input) {
  const std::string wanted = std::format("{} {}", type_name(input.type), shape_text(input.shape));
  if (!as_text(file).starts_with(kMagic)) {
    LITECHECK_REQUIRE(
        file.size() == input.byte_size(),
        "it has {} bytes, but the tensor, {}, takes {}; give raw bytes or a .npy file", file.size(),
        wanted, input.byte_size());
    return in_frames(file, input);
  }
  // Version 1 gives the header's length in 2 bytes, and later ones in 4.
  const size_t start = file.size() > 6 && file[6] == 1 ? 10 : 12;
  LITECHECK_REQUIRE(file.size() >= start, "the .npy file is truncated");
  size_t length = 0;
  for (size_t i = start; i-- > 8;) length = length * 256 + file[i];
  LITECHECK_REQUIRE(length <= file.size() - start, "the .npy file is truncated");
  const std::string_view header = as_text(file.subspan(start, length));
  const std::string_view type = value_of(header, "descr", "'\"", "'\"");
  DataType held = input.type;
  for (const DataType real : {DataType::FLOAT32, DataType::FLOAT64}) {
    if (holds_codes(input.type) && input.is_quantized() && type.ends_with(numpy_code(real)))
      held = real;
  }
  LITECHECK_REQUIRE(type.size() > 1 && type.substr(1) == numpy_code(held),
                    "it holds {}, but the tensor is {}; save it with .astype(numpy.{})",
                    name_of_code(type), wanted, type_name(input.type));
  const Result<Shape> shape = parse_shape(value_of(header, "shape", "(", ")"));
  LITECHECK_TRY(shape);
  const std::optional<Shape> frame = frame_shape(*shape, input);
  const int64_t count = element_count(*shape);
  LITECHECK_REQUIRE(
      frame && squeezed(*shape).size() <= kMaxRank && (count > 0 || element_count(*frame) == 0),
      "it has shape {}, but the tensor is {}", shape_text(*shape), wanted);
  const ByteSpan data = file.subspan(start + length);
  const double bytes = static_cast<double>(count) * static_cast<double>(element_size(held));
  LITECHECK_REQUIRE(static_cast<double>(data.size()) == bytes,
                    "the .npy file has {} bytes of data, not {}", data.size(), bytes);
  Result<Buffer> values =
      in_native_order(data, squeezed(*shape), held,
                      value_of(header, "fortran_order", ":", ",}") == "True", type[0] == '>');
  if (held != input.type) values = quantized(held, *values, input);
  LITECHECK_TRY(values);
  return in_frames(values->bytes(), {input.type, *frame});
}

}  // namespace litecheck::harness
