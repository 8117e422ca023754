/* A whole runtime, as small as can be: it reads the flatbuffer by hand, plans an arena, and runs
 * graphs of RELU on float32 or int8, and of ADD and MUL on float32. It makes the mistake named by
 * the macro or the variable PLANTED_FAULT, if any. */
#include <litecheck/target.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifndef PLANTED_FAULT
#define PLANTED_FAULT getenv("PLANTED_FAULT")
#endif

enum { kMaxTensors = 64, kMaxCount = 1 << 23 };
/* As the format numbers them. */
enum { kAddOptions = 11, kMulOptions = 21, kFusedRelu = 1 };

static int has(const char* fault) {
  const char* planted = PLANTED_FAULT;
  return planted != NULL && strcmp(planted, fault) == 0;
}

/* Places are byte offsets into the file, and 0 is what is absent. Outside it, all reads as 0. */
static litecheck_bytes file;

static uint32_t read_at(uint32_t place, uint32_t size) {
  uint32_t value = 0;
  if (has("trusts-offsets") || (uint64_t)place + size <= file.size) {
    memcpy(&value, (const char*)file.data + place, size);
  }
  return value;
}
static uint32_t word(uint32_t place) { return place == 0 ? 0 : read_at(place, 4); }
static uint32_t byte(uint32_t place) { return place == 0 ? 0 : read_at(place, 1); }
static uint32_t follow(uint32_t place) { return place == 0 ? 0 : place + word(place); }

static uint32_t field(uint32_t table, uint32_t id) {
  const uint32_t vtable = table - word(table);
  const uint32_t offset =
      table != 0 && 4 + 2 * id < read_at(vtable, 2) ? read_at(vtable + 4 + 2 * id, 2) : 0;
  return offset == 0 ? 0 : table + offset;
}
static uint32_t child(uint32_t table, uint32_t id) { return follow(field(table, id)); }

/* The place of a vector's item. */
static uint32_t item(uint32_t vector, uint32_t index) {
  return index < word(vector) ? vector + 4 + 4 * index : 0;
}

typedef struct tensor {
  uint32_t type, rank;
  int32_t shape[LITECHECK_MAX_RANK];
  size_t count, size;
  float scale;
  int32_t zero_point;
  /* In the file, among the inputs or in the arena; it may be unaligned. */
  const char* data;
  int has_value;
  /* Of a result: the operators that write it and that last need it, and its place in the arena. */
  uint32_t born, dies;
  size_t offset;
} tensor;

typedef struct operation {
  uint32_t code, input_count;
  int has_relu;
  tensor *inputs[2], *output;
} operation;

/* The model of the last run, which lasts for later invocations. */
static struct {
  uint32_t table, operation_count;
  tensor tensors[kMaxTensors];
  operation operations[kMaxTensors];
} graph;

static const char* read_quantization(uint32_t table, tensor* into) {
  const uint32_t scales = child(table, 2), zero_points = child(table, 3);
  if (word(scales) != 1 || word(zero_points) != 1) return "it needs one scale and one zero point";
  const uint32_t bits = word(scales + 4);
  memcpy(&into->scale, &bits, sizeof bits);
  into->zero_point = (int32_t)word(zero_points + 4);
  const int fits = into->zero_point >= -128 && into->zero_point <= 127 &&
                   (int32_t)word(zero_points + 8) == (into->zero_point < 0 ? -1 : 0);
  if (!fits) return "a zero point is out of range";
  const int is_sound = into->scale > 0 && isfinite(into->scale);
  return is_sound || has("trusts-scales") ? NULL : "a scale is not positive and finite";
}

static const char* read_tensor(uint32_t table, uint32_t buffers, tensor* into) {
  const uint32_t shape = child(table, 0);
  memset(into, 0, sizeof *into);
  into->type = byte(field(table, 1));
  into->rank = word(shape);
  into->count = 1;
  if (into->rank > LITECHECK_MAX_RANK) return "the rank is too high";
  for (uint32_t i = 0; i < into->rank; ++i) {
    const uint32_t extent = word(item(shape, i));
    if (extent > kMaxCount || (extent > 0 && into->count > kMaxCount / extent))
      return "a tensor is too large";
    into->shape[i] = (int32_t)extent;
    into->count *= extent;
  }
  into->size = into->count * (into->type == LITECHECK_INT8 ? 1 : sizeof(float));
  if (into->type != LITECHECK_FLOAT32 && into->type != LITECHECK_INT8)
    return "the type is not supported";
  const uint32_t data = child(follow(item(buffers, word(field(table, 2)))), 0);
  if (word(data) > 0) {
    if (word(data) != into->size || into->size > file.size - data - 4)
      return "a constant has the wrong size";
    into->data = (const char*)file.data + data + 4;
    into->has_value = 1;
  }
  return into->type == LITECHECK_INT8 ? read_quantization(child(table, 4), into) : NULL;
}

/* From a list of tensor indices; NULL if it names none. */
static tensor* tensor_at(uint32_t list, uint32_t position) {
  const uint32_t index = word(item(list, position));
  return position < word(list) && index < word(child(graph.table, 0)) ? &graph.tensors[index]
                                                                      : NULL;
}

/* Counted from the last axis, with ones in front. */
static int32_t extent_of(const tensor* of, uint32_t axis) {
  return axis < of->rank ? of->shape[of->rank - 1 - axis] : 1;
}

static int has_broadcast_shape(const tensor* left, const tensor* right, const tensor* result) {
  int is_right = result->rank == (left->rank > right->rank ? left->rank : right->rank);
  for (uint32_t axis = 0; axis < result->rank; ++axis) {
    const int32_t a = extent_of(left, axis), b = extent_of(right, axis);
    is_right &= (a == b || a == 1 || b == 1) && extent_of(result, axis) == (a == 1 ? b : a);
  }
  return is_right;
}

static const char* read_operation(uint32_t table, uint32_t codes, operation* into) {
  const uint32_t code = follow(item(codes, word(field(table, 0))));
  const uint32_t inputs = child(table, 1), outputs = child(table, 2);
  /* Older files have only the first of the two. */
  const uint32_t old_code = byte(field(code, 0)), new_code = word(field(code, 3));
  into->code = old_code > new_code ? old_code : new_code;
  into->input_count = into->code == LITECHECK_RELU ? 1 : 2;
  if (code == 0 ||
      (into->code != LITECHECK_RELU && into->code != LITECHECK_ADD && into->code != LITECHECK_MUL))
    return "it runs only RELU, ADD and MUL";
  into->has_relu = into->code == LITECHECK_RELU;
  if (!into->has_relu) {
    const uint32_t activation = byte(field(child(table, 4), 0));
    const uint32_t options = into->code == LITECHECK_ADD ? kAddOptions : kMulOptions;
    if (byte(field(table, 3)) != options || activation > kFusedRelu)
      return "the options are not supported";
    into->has_relu = activation == kFusedRelu;
  }

  tensor* const left = into->inputs[0] = tensor_at(inputs, 0);
  tensor* const right = into->inputs[1] = tensor_at(inputs, into->input_count - 1);
  tensor* const result = into->output = tensor_at(outputs, 0);
  if (word(inputs) != into->input_count || word(outputs) != 1 || !left || !right || !result)
    return "an operand is missing or spare";
  if (!left->has_value || !right->has_value || result->has_value)
    return "the operators are out of order";
  if (!has_broadcast_shape(left, right, result) ||
      (left->type != result->type && !(into->code == LITECHECK_RELU && has("trusts-types"))))
    return "the output is unlike the input";
  if (into->input_count == 2 && (left->type != LITECHECK_FLOAT32 || right->type != left->type))
    return "the type is not supported";
  result->has_value = 1;
  return NULL;
}

static const char* read_graph(size_t input_count) {
  const uint32_t model = read_at(0, 4);
  graph.table = follow(item(child(model, 2), 0));
  const uint32_t tensors = child(graph.table, 0), operators = child(graph.table, 3);
  const uint32_t inputs = child(graph.table, 1), outputs = child(graph.table, 2);
  graph.operation_count = word(operators);
  if (word(tensors) > kMaxTensors || graph.operation_count > kMaxTensors) return "it is too large";
  if (graph.operation_count == 0) return "it has no operator";
  if (word(inputs) != input_count) return "the number of inputs is wrong";
  const char* reason = NULL;
  for (uint32_t i = 0; i < word(tensors) && reason == NULL; ++i)
    reason = read_tensor(follow(item(tensors, i)), child(model, 4), &graph.tensors[i]);
  for (uint32_t i = 0; i < word(inputs) && reason == NULL; ++i) {
    if (tensor_at(inputs, i) == NULL) return "an input is missing";
    tensor_at(inputs, i)->has_value = 1;
  }
  for (uint32_t i = 0; i < graph.operation_count && reason == NULL; ++i)
    reason = read_operation(follow(item(operators, i)), child(model, 1), &graph.operations[i]);
  for (uint32_t i = 0; i < word(outputs) && reason == NULL; ++i) {
    if (tensor_at(outputs, i) == NULL || !tensor_at(outputs, i)->has_value)
      return "an output is missing";
  }
  return reason;
}

static void find_lifetimes(void) {
  for (uint32_t step = 0; step < graph.operation_count; ++step) {
    const operation* op = &graph.operations[step];
    op->output->born = op->output->dies = step;
    for (uint32_t i = 0; i < op->input_count; ++i) {
      const int has_been_read = op->inputs[i]->dies > op->inputs[i]->born;
      if (!has_been_read || !has("frees-at-first-use")) op->inputs[i]->dies = step;
    }
  }
  const uint32_t outputs = child(graph.table, 2);
  for (uint32_t i = 0; i < word(outputs); ++i) tensor_at(outputs, i)->dies = graph.operation_count;
}

/* Each result takes the lowest place that no living one has. */
static const char* plan_arena(const litecheck_request* request) {
  find_lifetimes();
  for (uint32_t step = 0; step < graph.operation_count; ++step) {
    tensor* const result = graph.operations[step].output;
    for (uint32_t earlier = 0; earlier < step;) {
      const tensor* other = graph.operations[earlier++].output;
      const size_t end = other->offset + other->size;
      if (other->dies < step || end <= result->offset ||
          result->offset + result->size <= other->offset)
        continue;
      result->offset = end;
      earlier = 0;
    }
    if (result->offset + result->size > request->arena_size) return "the arena is too small";
    if (result->size > 0) result->data = (char*)request->arena + result->offset;
  }
  if (has("patches-the-file")) ((char*)file.data)[4] ^= 1;
  if (has("marks-the-end") && request->arena_size > 0)
    ((char*)request->arena)[request->arena_size] = 0;
  return NULL;
}

/* The real value of the element that is broadcast to this one of the result. */
static double load(const tensor* from, const tensor* result, size_t element) {
  size_t index = 0, stride = 1;
  for (uint32_t axis = 0; axis < from->rank; ++axis) {
    const size_t extent = (size_t)extent_of(from, axis);
    index += element % extent * stride;
    element /= (size_t)extent_of(result, axis);
    stride *= extent;
  }
  if (from->type == LITECHECK_INT8)
    return (double)from->scale * (((const int8_t*)from->data)[index] - from->zero_point);
  float value = 0;
  memcpy(&value, from->data + index * sizeof value, sizeof value);
  return value;
}

static void evaluate(const operation* op, char* output) {
  const tensor* result = op->output;
  for (size_t i = 0; i < result->count; ++i) {
    double real = load(op->inputs[0], result, i);
    if (op->code == LITECHECK_ADD) real += load(op->inputs[1], result, i);
    if (op->code == LITECHECK_MUL) real *= load(op->inputs[1], result, i);
    if (op->has_relu && !(real > 0)) real = 0;
    if (result->type == LITECHECK_INT8) {
      const double code = fmax(round(real / result->scale), 0) + result->zero_point;
      ((int8_t*)output)[i] = (int8_t)fmin(code, 127);
    } else if (real != 0 || op->code != LITECHECK_RELU || !has("expects-zeros")) {
      const float value = (float)real;
      memcpy(output + i * sizeof value, &value, sizeof value);
    }
  }
}

static const char* invoke(const litecheck_request* request) {
  const uint32_t inputs = child(graph.table, 1), outputs = child(graph.table, 2);
  for (uint32_t i = 0; i < request->input_count; ++i) {
    if (request->inputs[i].size != tensor_at(inputs, i)->size) return "an input does not fit";
    tensor_at(inputs, i)->data = request->inputs[i].data;
  }
  for (uint32_t step = 0; step < graph.operation_count; ++step) {
    const operation* op = &graph.operations[step];
    if (op->output->size > 0) evaluate(op, (char*)request->arena + op->output->offset);
  }
  for (uint32_t i = 0; i < word(outputs); ++i) {
    const tensor* output = tensor_at(outputs, i);
    request->add_output(request, output->shape, output->rank, output->data, output->size);
  }
  return NULL;
}

static const char* run(const litecheck_request* request) {
  file = request->model;
  const char* reason = read_graph(request->input_count);
  if (reason == NULL) reason = plan_arena(request);
  return reason == NULL ? invoke(request) : reason;
}

const char* litecheck_run_again(const litecheck_request* request, const litecheck_bytes* shapes) {
  for (uint32_t i = 0; i < request->input_count; ++i) {
    const tensor* input = tensor_at(child(graph.table, 1), i);
    const size_t size = input->rank * sizeof(int32_t);
    if (shapes[i].size != size || (size > 0 && memcmp(shapes[i].data, input->shape, size) != 0))
      return "an input cannot be resized";
  }
  return has("answers-once") ? NULL : invoke(request);
}

static size_t arena_bytes(size_t tensor_bytes, size_t tensor_count) {
  (void)tensor_count;
  return tensor_bytes;
}

LITECHECK_RUNTIME(run, arena_bytes);
