#pragma once

#include "harness/measure/power/views.h"
#include "kernels/activation_range.h"
#include "kernels/fixed_point.h"
#include "model/node.h"

// What the plain kernels share. Each is correct as it stands, and a fault is a subclass that
// replaces one step.
namespace litecheck::harness::power {

// The ways in which a correct kernel may requantize.
enum class Arithmetic : uint8_t { kDouble, kSingle, kFloat32, kFloat64 };
inline constexpr std::array<std::string_view, 4> kArithmeticNames{"double", "single", "float32",
                                                                  "float64"};

struct Scale {
  double real;
  kernels::Multiplier fixed;
};

// The one reason for which a plain kernel may refuse a case that has an answer.
inline constexpr const char* kNoKernel = "there is no kernel for these types";

class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual void prepare() = 0;
  virtual void eval() = 0;
  [[nodiscard]] virtual Shape output_shape() const { return node->output().shape; }
  [[nodiscard]] virtual int64_t scratch_bytes() const { return 0; }

  // Set before `prepare`.
  const Node* node = nullptr;
  Arithmetic arithmetic = Arithmetic::kDouble;
  // Set before each `eval`. Nothing has cleared the output or scratch.
  std::vector<Input> inputs;
  Writable output;
  Writable scratch;

 protected:
  [[nodiscard]] bool is(OpCode code) const { return node->code() == code; }
  [[nodiscard]] const Tensor& tensor(size_t input) const;
  template <typename Options>
  [[nodiscard]] const Options& options() const {
    trap_if(node->options<Options>() == nullptr, "null read");
    return *node->options<Options>();
  }
  static double scale_of(const Tensor& tensor);
  static int64_t zero_point_of(const Tensor& tensor);

  // Sets the output's zero point and its clamp.
  virtual void prepare_output(Activation activation);
  [[nodiscard]] virtual Scale make_scale(double real) const;
  [[nodiscard]] virtual int64_t rescale(int64_t value, Scale scale) const;
  // From steps to a stored value.
  [[nodiscard]] virtual int64_t encode(int64_t steps) const;

  int64_t output_zero_point = 0;
  kernels::ActivationRange range{};
};

// A filter that slides over an NHWC input.
class WindowKernel : public Kernel {
 protected:
  struct Axis {
    int64_t input = 1;
    int64_t filter = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    Padding padding = Padding::VALID;
    int64_t output = 1;
    int64_t pad = 0;
  };

  [[nodiscard]] virtual int64_t span(const Axis& axis) const {
    return (axis.filter - 1) * axis.dilation + 1;
  }
  [[nodiscard]] int64_t total_pad(const Axis& axis) const;
  [[nodiscard]] virtual int64_t leading_pad(const Axis& axis) const { return total_pad(axis) / 2; }
  // Completes the axes, from the stored shapes of the two images.
  void prepare_window(const Shape& from, const Shape& to);
  [[nodiscard]] int64_t pixel(int64_t batch, int64_t y, int64_t x) const {
    return (batch * height.input + y) * width.input + x;
  }

  int64_t batches = 1;
  Axis height;
  Axis width;
};

}  // namespace litecheck::harness::power
