/* A whole runtime, as small as can be: it reads the flatbuffer by hand and runs one RELU on float32
 * or int8. It makes the mistake named by the variable PLANTED_FAULT, if any. */
#include <litecheck/target.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int has(const char* fault) {
  const char* planted = getenv("PLANTED_FAULT");
  return planted != NULL && strcmp(planted, fault) == 0;
}

/* Places are byte offsets into the file, and 0 is what is absent. Outside it, all reads as 0. */
static litecheck_bytes file;

static uint32_t read_at(uint32_t place, uint32_t size) {
  uint32_t value = 0;
  if (has("trusts-offsets") || (size_t)place + size <= file.size) {
    memcpy(&value, (const char*)file.data + place, size);
  }
  return value;
}
static uint32_t word(uint32_t place) { return place == 0 ? 0 : read_at(place, 4); }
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
  size_t count;
  float scale;
  int32_t zero_point;
} tensor;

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

/* The one tensor in a list of operands. */
static const char* read_operand(uint32_t graph, uint32_t operands, tensor* into) {
  const uint32_t table = follow(item(child(graph, 0), word(item(operands, 0))));
  if (word(operands) != 1 || table == 0) return "it needs one input and one output";
  const uint32_t shape = child(table, 0);
  memset(into, 0, sizeof *into);
  into->type = field(table, 1) == 0 ? LITECHECK_FLOAT32 : read_at(field(table, 1), 1);
  into->rank = word(shape);
  into->count = 1;
  if (into->rank > LITECHECK_MAX_RANK) return "the rank is too high";
  for (uint32_t i = 0; i < into->rank; ++i) {
    into->shape[i] = (int32_t)word(item(shape, i));
    into->count *= (uint32_t)into->shape[i];
    if (into->count > INT32_MAX) return "a tensor is too large";
  }
  if (into->type == LITECHECK_INT8) return read_quantization(child(table, 4), into);
  return into->type == LITECHECK_FLOAT32 ? NULL : "the type is not supported";
}

static void relu(const tensor* in, const tensor* out, const void* input, void* output) {
  for (size_t i = 0; i < in->count; ++i) {
    if (in->type == LITECHECK_FLOAT32) {
      const float value = ((const float*)input)[i];
      if (value > 0 || !has("expects-zeros")) ((float*)output)[i] = value > 0 ? value : 0;
    } else {
      const double real = (double)in->scale * (((const int8_t*)input)[i] - in->zero_point);
      const double code = fmax(round(real / out->scale), 0) + out->zero_point;
      ((int8_t*)output)[i] = (int8_t)fmin(code, 127);
    }
  }
}

static const char* run(const litecheck_request* request) {
  file = request->model;
  const uint32_t model = read_at(0, 4);
  const uint32_t graph = follow(item(child(model, 2), 0));
  const uint32_t op = follow(item(child(graph, 3), 0));
  const uint32_t code = follow(item(child(model, 1), word(field(op, 0))));
  if (word(child(graph, 3)) != 1 || word(field(code, 3)) != LITECHECK_RELU)
    return "it runs one RELU";
  tensor in, out;
  const char* reason = read_operand(graph, child(op, 1), &in);
  if (reason == NULL) reason = read_operand(graph, child(op, 2), &out);
  if (reason != NULL) return reason;
  const int is_alike = in.rank == out.rank && memcmp(in.shape, out.shape, sizeof in.shape) == 0;
  if (!is_alike || !(in.type == out.type || has("trusts-types")))
    return "the output is unlike the input";
  const size_t size = in.count * (in.type == LITECHECK_INT8 ? 1 : sizeof(float));
  if (request->input_count != 1 || request->inputs[0].size != size) return "the input does not fit";
  if (size > request->arena_size) return "the arena is too small";
  relu(&in, &out, request->inputs[0].data, request->arena);
  request->add_output(request, out.shape, out.rank, request->arena, size);
  return NULL;
}

/* RELU has no state, and the shapes are those in the file. */
const char* litecheck_run_again(const litecheck_request* request, const litecheck_bytes* shapes) {
  (void)shapes;
  return has("answers-once") ? NULL : run(request);
}

static size_t arena_bytes(size_t tensor_bytes, size_t tensor_count) {
  (void)tensor_count;
  return tensor_bytes;
}

LITECHECK_RUNTIME(run, arena_bytes);
