// TFLite Micro as a litecheck plug-in. Compile it with the flags, the macros and the include paths
// of your library, which must be position-independent for `--target plugin:PATH`.
#include <litecheck/target.h>

#include <cstring>

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace {

// Keep the ops that your port has. A model with another is refused.
struct Resolver : tflite::MicroMutableOpResolver<40> {
  Resolver() {
    AddAdd();
    AddArgMax();
    AddAveragePool2D();
    AddBatchMatMul();
    AddBatchToSpaceNd();
    AddConcatenation();
    AddConv2D();
    AddDepthwiseConv2D();
    AddDequantize();
    AddDiv();
    AddFullyConnected();
    AddHardSwish();
    AddL2Pool2D();
    AddLeakyRelu();
    AddLogistic();
    AddMaximum();
    AddMaxPool2D();
    AddMean();
    AddMinimum();
    AddMul();
    AddPad();
    AddPadV2();
    AddPrelu();
    AddQuantize();
    AddReduceMax();
    AddRelu();
    AddRelu6();
    AddReshape();
    AddResizeBilinear();
    AddResizeNearestNeighbor();
    AddSoftmax();
    AddSpaceToBatchNd();
    AddSplit();
    AddSquaredDifference();
    AddStridedSlice();
    AddSub();
    AddSum();
    AddTanh();
    AddTranspose();
    AddTransposeConv();
  }
};

const char* run(const litecheck_request* request) {
  static const Resolver kResolver;
  tflite::MicroInterpreter interpreter(tflite::GetModel(request->model.data), kResolver,
                                       static_cast<uint8_t*>(request->arena), request->arena_size);
  // An empty reason is filled in from the log.
  if (interpreter.AllocateTensors() != kTfLiteOk) return "";
  if (interpreter.inputs_size() != request->input_count) return "the wrong number of inputs";
  for (size_t i = 0; i < request->input_count; ++i) {
    const litecheck_bytes input = request->inputs[i];
    if (interpreter.input(i)->bytes != input.size) return "an input of the wrong size";
    if (input.size > 0) std::memcpy(interpreter.input(i)->data.raw, input.data, input.size);
  }
  if (interpreter.Invoke() != kTfLiteOk) return "";
  for (size_t i = 0; i < interpreter.outputs_size(); ++i) {
    const TfLiteTensor& output = *interpreter.output(i);
    request->add_output(request, output.dims->data, static_cast<size_t>(output.dims->size),
                        output.data.raw, output.bytes);
  }
  return nullptr;
}

// Generous, as an arena that is too small can crash it. Some kernels keep 8 bytes for each output.
size_t arena_bytes(size_t tensor_bytes, size_t tensor_count) {
  return 10 * tensor_bytes + 512 * tensor_count + 16384;
}

}  // namespace

LITECHECK_RUNTIME(run, arena_bytes);
