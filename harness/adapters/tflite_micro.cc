// TFLite Micro as a litecheck plug-in. Compile it with the flags, the macros and the include paths
// of your library, which must be position-independent for `--target plugin:PATH`.
#include <litecheck/target.h>

#include <cstring>
#include <new>

#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"

namespace {

// Keep the ops that your port has. A model with another is refused.
struct Resolver : tflite::MicroMutableOpResolver<101> {
  Resolver() {
    // clang-format off
    AddAbs(); AddAdd(); AddAddN(); AddArgMax(); AddArgMin(); AddAssignVariable();
    AddAveragePool2D(); AddBatchMatMul(); AddBatchToSpaceNd(); AddBroadcastArgs(); AddBroadcastTo();
    AddCallOnce(); AddCast(); AddCeil(); AddConcatenation(); AddConv2D(); AddCos(); AddCumSum();
    AddDepthToSpace(); AddDepthwiseConv2D(); AddDequantize(); AddDetectionPostprocess(); AddDiv();
    AddDynamicUpdateSlice(); AddElu(); AddEmbeddingLookup(); AddEqual(); AddExp(); AddExpandDims();
    AddFill(); AddFloor(); AddFloorDiv(); AddFloorMod(); AddFullyConnected(); AddGather();
    AddGatherNd(); AddGreater(); AddGreaterEqual(); AddHardSwish(); AddIf(); AddL2Normalization();
    AddL2Pool2D(); AddLeakyRelu(); AddLess(); AddLessEqual(); AddLog(); AddLogicalAnd();
    AddLogicalNot(); AddLogicalOr(); AddLogistic(); AddLogSoftmax(); AddMaximum(); AddMaxPool2D();
    AddMean(); AddMinimum(); AddMirrorPad(); AddMul(); AddNeg(); AddNotEqual(); AddPack(); AddPad();
    AddPadV2(); AddPrelu(); AddQuantize(); AddReadVariable(); AddReduceAll(); AddReduceMax();
    AddReduceMin(); AddRelu(); AddRelu6(); AddReshape(); AddResizeBilinear();
    AddResizeNearestNeighbor(); AddReverseV2(); AddRound(); AddRsqrt(); AddSelectV2(); AddShape();
    AddSin(); AddSlice(); AddSoftmax(); AddSpaceToBatchNd(); AddSpaceToDepth(); AddSplit();
    AddSplitV(); AddSqrt(); AddSquare(); AddSquaredDifference(); AddSqueeze(); AddStridedSlice();
    AddSub(); AddSum(); AddSvdf(); AddTanh(); AddTranspose(); AddTransposeConv();
    AddUnidirectionalSequenceLSTM(); AddUnpack(); AddVarHandle(); AddWhile(); AddZerosLike();
    // clang-format on
  }
};

constexpr int kMaxVariables = 128;

// That of the last `run`. It is never destroyed: its destructor reads the model and the arena,
// which are gone by the next run.
tflite::MicroInterpreter* interpreter = nullptr;

const char* invoke(const litecheck_request* request) {
  for (size_t i = 0; i < request->input_count; ++i) {
    const litecheck_bytes input = request->inputs[i];
    if (interpreter->input(i)->bytes != input.size) return "an input of the wrong size";
    if (input.size > 0) std::memcpy(interpreter->input(i)->data.raw, input.data, input.size);
  }
  // An empty reason is filled in from the log.
  if (interpreter->Invoke() != kTfLiteOk) return "";
  for (size_t i = 0; i < interpreter->outputs_size(); ++i) {
    const TfLiteTensor& output = *interpreter->output(i);
    // On a microcontroller int32_t may be long, and these are int.
    static_assert(sizeof output.dims->data[0] == sizeof(int32_t), "extents have 32 bits");
    request->add_output(request, reinterpret_cast<const int32_t*>(output.dims->data),
                        static_cast<size_t>(output.dims->size), output.data.raw, output.bytes);
  }
  return nullptr;
}

const char* run(const litecheck_request* request) {
  static const Resolver kResolver;
  alignas(tflite::MicroInterpreter) static unsigned char storage[sizeof(tflite::MicroInterpreter)];
  auto* allocator =
      tflite::MicroAllocator::Create(static_cast<uint8_t*>(request->arena), request->arena_size);
  interpreter = ::new (storage)
      tflite::MicroInterpreter(tflite::GetModel(request->model.data), kResolver, allocator,
                               tflite::MicroResourceVariables::Create(allocator, kMaxVariables));
  if (interpreter->AllocateTensors() != kTfLiteOk) return "";
  if (interpreter->inputs_size() != request->input_count) return "the wrong number of inputs";
  return invoke(request);
}

// Generous, as an arena that is too small can crash it. Some kernels keep 8 bytes for each output.
size_t arena_bytes(size_t tensor_bytes, size_t tensor_count) {
  return 10 * tensor_bytes + 512 * tensor_count + 64 * kMaxVariables + 16384;
}

}  // namespace

const char* litecheck_run_again(const litecheck_request* request, const litecheck_bytes* shapes) {
  for (size_t i = 0; i < request->input_count; ++i) {
    const TfLiteIntArray& dims = *interpreter->input(i)->dims;
    const size_t size = static_cast<size_t>(dims.size) * sizeof(int32_t);
    if (shapes[i].size != size || (size > 0 && std::memcmp(shapes[i].data, dims.data, size) != 0))
      return "an input cannot be resized";
  }
  return invoke(request);
}

LITECHECK_RUNTIME(run, arena_bytes);
