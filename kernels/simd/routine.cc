// Highway includes this file once for each instruction set. All ops share it, because its headers
// take longer to parse than an op takes to compile.
#include "kernels/simd/routine.h"

#include "kernels/simd/instruction_sets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/routine.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & LITECHECK_PLAIN_TARGETS

namespace litecheck::kernels::simd::HWY_NAMESPACE {
Routine routine_for(const Params& /*params*/) { return {}; }
const char* target_name() { return nullptr; }
}  // namespace litecheck::kernels::simd::HWY_NAMESPACE

#else

#include "kernels/simd/depthwise_conv-inl.h"
#include "kernels/simd/div-inl.h"
#include "kernels/simd/pool-inl.h"
#include "kernels/simd/relu-inl.h"

namespace litecheck::kernels::simd::HWY_NAMESPACE {

template <typename T>
Routine typed_routine(const Params& params) {
  switch (params.op) {
    case LITECHECK_DEPTHWISE_CONV_2D:
      return depthwise_conv_routine<T>(params);
    case LITECHECK_AVERAGE_POOL_2D:
    case LITECHECK_L2_POOL_2D:
    case LITECHECK_MAX_POOL_2D:
      return pool_routine<T>(params);
    case LITECHECK_RELU:
    case LITECHECK_RELU6:
    case LITECHECK_RELU_N1_TO_1:
      return relu_routine<T>(params);
    case LITECHECK_DIV:
      return {divide<T>};
    default:
      return {};
  }
}

Routine routine_for(const Params& params) {
  switch (params.input.type) {
    case LITECHECK_FLOAT32:
      return typed_routine<float>(params);
    case LITECHECK_UINT8:
      return typed_routine<uint8_t>(params);
    case LITECHECK_INT8:
      return typed_routine<int8_t>(params);
    case LITECHECK_INT16:
      return typed_routine<int16_t>(params);
    default:
      return params.op == LITECHECK_DIV ? Routine{divide<int32_t>} : Routine{};
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE

#endif

#if HWY_ONCE
namespace litecheck::kernels::simd {

HWY_EXPORT(routine_for);
HWY_EXPORT(target_name);

Routine find_routine(const Params& params) { return HWY_DYNAMIC_DISPATCH(routine_for)(params); }
const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace litecheck::kernels::simd
#endif
