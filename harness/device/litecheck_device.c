/* The board's side of litecheck: the exec: protocol over litecheck_read and litecheck_write, for
 * the kernels or the runtime of litecheck_plugin. C99 on a little-endian core, with no heap and
 * under 1 KiB of stack.
 *
 * The host sends an image of the memory, with the operands and guards in place, and gets it back
 * after the call. So all checking happens where a faulty kernel cannot damage it. */
#include <litecheck/target.h>
#include <string.h>

enum { kHelloTag = 1, kScratchTag = 2, kCallTag = 3 };
enum { kDoneTag = 0, kRefusedTag = 1 };
enum { kBufferCount = 8, kWordsForKernel = 6 };

#define MAGIC 0x314B434Cu /* "LCK1" */
#define NO_BUFFER 0xFFFFFFFFu

typedef struct request {
  uint32_t tag;
  /* Of the first three blobs; 0 for one that is missing or too large. */
  uint32_t sizes[3];
  litecheck_params params;
  uint32_t offsets[kBufferCount];
  uint8_t* image;
  uint32_t capacity;
} request;

static int skip(uint32_t count) {
  uint8_t bytes[32];
  while (count > 0) {
    const uint32_t part = count < sizeof bytes ? count : (uint32_t)sizeof bytes;
    if (!litecheck_read(bytes, part)) return 0;
    count -= part;
  }
  return 1;
}

/* A serial line may start with noise, or with the rest of a request from an earlier run. */
static int find_magic(void) {
  uint32_t window = 0;
  if (!litecheck_read(&window, sizeof window)) return 0;
  while (window != MAGIC) {
    uint8_t next = 0;
    if (!litecheck_read(&next, 1)) return 0;
    window = window >> 8 | (uint32_t)next << 24;
  }
  return 1;
}

static int read_request(request* into) {
  void* const places[] = {&into->params, into->offsets, into->image};
  const uint32_t capacities[] = {sizeof into->params, sizeof into->offsets, into->capacity};
  uint32_t tag_and_count[2];
  if (!find_magic() || !litecheck_read(tag_and_count, sizeof tag_and_count)) return 0;
  into->tag = tag_and_count[0];
  into->sizes[0] = into->sizes[1] = into->sizes[2] = 0;
  for (uint32_t i = 0; i < tag_and_count[1]; ++i) {
    uint32_t size = 0;
    if (!litecheck_read(&size, sizeof size)) return 0;
    const int fits = i < 3 && size > 0 && size <= capacities[i];
    if (!(fits ? litecheck_read(places[i], size) : skip(size))) return 0;
    if (fits) into->sizes[i] = size;
  }
  return 1;
}

/* A frame's header and its first blob. */
static void reply(uint32_t tag, uint32_t blob_count, const void* bytes, size_t size) {
  const uint32_t header[] = {MAGIC, tag, blob_count, (uint32_t)size};
  litecheck_write(header, sizeof header);
  if (size > 0) litecheck_write(bytes, size);
}

static void declare(uint32_t capacity) {
  static const char kMark[] = "litecheck device";
  const uint32_t list_bytes = (uint32_t)litecheck_plugin.kernel_count * kWordsForKernel * 4;
  const uint32_t sizes[] = {8, litecheck_plugin.abi_version, capacity, list_bytes};
  reply(kDoneTag, 3, kMark, sizeof kMark - 1);
  litecheck_write(sizes, sizeof sizes);
  for (size_t i = 0; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_kernel* kernel = &litecheck_plugin.kernels[i];
    const uint32_t words[kWordsForKernel] = {
        (uint32_t)kernel->op, (uint32_t)kernel->type, kernel->scratch_bytes != NULL,
        kernel->alignment,    kernel->over_read,      kernel->in_place};
    litecheck_write(words, sizeof words);
  }
}

static const litecheck_kernel* find_kernel(const litecheck_params* params) {
  for (size_t i = 0; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_kernel* kernel = &litecheck_plugin.kernels[i];
    if (kernel->op == params->op && kernel->type == params->input.type) return kernel;
  }
  return NULL;
}

static void call(const litecheck_kernel* kernel, const request* asked) {
  void* at[kBufferCount];
  for (int i = 0; i < kBufferCount; ++i) {
    at[i] = asked->offsets[i] == NO_BUFFER ? NULL : asked->image + asked->offsets[i];
  }
  const litecheck_buffers buffers = {at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
  const char* reason = kernel->run(&asked->params, &buffers);
  if (reason == NULL) {
    reply(kDoneTag, 1, asked->image, asked->sizes[2]);
    return;
  }
  /* It may have done damage before it refused. */
  reply(kRefusedTag, 2, reason, strlen(reason));
  litecheck_write(&asked->sizes[2], sizeof asked->sizes[2]);
  litecheck_write(asked->image, asked->sizes[2]);
}

static void answer(const request* asked) {
  const int has_params = asked->sizes[0] == sizeof asked->params;
  const int has_image = asked->sizes[1] == sizeof asked->offsets && asked->sizes[2] > 0;
  const litecheck_kernel* kernel = has_params ? find_kernel(&asked->params) : NULL;
  if (asked->tag == kHelloTag) {
    declare(asked->capacity);
  } else if (asked->tag == kScratchTag && kernel != NULL && kernel->scratch_bytes != NULL) {
    const uint32_t size = (uint32_t)kernel->scratch_bytes(&asked->params);
    reply(kDoneTag, 1, &size, sizeof size);
  } else if (asked->tag == kCallTag && kernel != NULL && has_image) {
    call(kernel, asked);
  } else {
    static const char kReason[] = "a device takes only calls of its kernels";
    reply(kRefusedTag, 1, kReason, sizeof kReason - 1);
  }
}

/* ---- A whole runtime ---- */

enum { kRunTag = 0, kAgainTag = 4, kArenaTag = 0x10, kImageRunTag = 0x11 };
enum { kNoRoomTag = 0x10 };
enum { kRuntimeAlignment = 16, kBlobsOfImageRun = 5, kArenaPatternBytes = 251 };

/* The function is optional, and C has no way to say so. */
#if defined(__ELF__) && !defined(LITECHECK_HAS_RUN_AGAIN)
#pragma weak litecheck_run_again
#endif
#if defined(__ELF__) || defined(LITECHECK_HAS_RUN_AGAIN)
#define RUN_AGAIN litecheck_run_again
#else
#define RUN_AGAIN NULL
#endif

typedef const char* again_function(const litecheck_request*, const litecheck_bytes*);

/* The memory holds what the last run request brought, then what one invocation needs for a while:
 * its later inputs, and its outputs in the form of a reply. */
typedef struct runtime_server {
  again_function* run_again;
  uint8_t* memory;
  uint32_t capacity, kept, used;
  /* Of the current request. */
  int is_full, is_garbled;
  uint32_t output_blobs, output_bytes;
  /* Of the last run request; the image's size is 0 unless that had one. */
  int has_model;
  litecheck_request request;
  uint32_t arena_start, arena_end, image_size;
} runtime_server;

static void write_blob(const void* bytes, size_t size) {
  const uint32_t length = (uint32_t)size;
  litecheck_write(&length, sizeof length);
  if (size > 0) litecheck_write(bytes, size);
}

/* NULL if there is no room. */
static void* take(runtime_server* server, size_t count, size_t size, uint32_t alignment) {
  const uint32_t start = server->used + (0 - server->used) % alignment;
  server->is_full |= start > server->capacity || count > (server->capacity - start) / size;
  if (server->is_full) return NULL;
  server->used = start + (uint32_t)(count * size);
  return server->memory + start;
}

/* These return 0 when the input has ended. They skip what is unfit, and note that. */

static int read_exact_blob(runtime_server* server, void* into, uint32_t size) {
  uint32_t length = 0;
  if (!litecheck_read(&length, sizeof length)) return 0;
  server->is_garbled |= length != size;
  return server->is_garbled || size == 0 ? skip(length) : litecheck_read(into, size);
}

static int read_new_blob(runtime_server* server, litecheck_bytes* into) {
  uint32_t length = 0;
  if (!litecheck_read(&length, sizeof length)) return 0;
  void* const place = take(server, length, 1, kRuntimeAlignment);
  if (place == NULL) return skip(length);
  into->data = place;
  into->size = length;
  return length == 0 || litecheck_read(place, length);
}

static int skip_blobs(runtime_server* server, uint32_t count) {
  server->is_garbled = 1;
  while (count-- > 0) {
    if (!read_exact_blob(server, NULL, 0)) return 0;
  }
  return 1;
}

static void append_output_blob(runtime_server* server, const void* bytes, size_t count,
                               size_t size) {
  void* const length_place = take(server, 1, sizeof(uint32_t), 1);
  void* const place = take(server, count, size, 1);
  const uint32_t length = (uint32_t)(count * size);
  ++server->output_blobs;
  server->output_bytes += length > ~server->output_bytes ? ~server->output_bytes : length;
  if (place == NULL) return;
  memcpy(length_place, &length, sizeof length);
  if (length > 0) memcpy(place, bytes, length);
}

static void add_output(const litecheck_request* request, const int32_t* shape, size_t rank,
                       const void* data, size_t size) {
  append_output_blob((runtime_server*)request->context, shape, rank, sizeof *shape);
  append_output_blob((runtime_server*)request->context, data, size, 1);
}

/* The first invocation, or with `shapes` a later one. The image goes back after either outcome. */
static void invoke_runtime(runtime_server* server, const litecheck_bytes* shapes) {
  const uint32_t outputs = server->used;
  const char* reason = NULL;
  if (!server->is_full) {
    reason = shapes == NULL ? litecheck_plugin.run_model(&server->request)
                            : server->run_again(&server->request, shapes);
  }
  if (shapes == NULL) server->has_model = reason == NULL && !server->is_full;
  const uint32_t image_blobs = server->image_size > 0 ? 2 : 0;
  if (reason != NULL) {
    reply(kRefusedTag, 1 + image_blobs, reason, strlen(reason));
  } else if (server->is_full) {
    reply(kNoRoomTag, 1, &server->output_bytes, sizeof server->output_bytes);
    return;
  } else {
    const uint32_t header[] = {MAGIC, kDoneTag, server->output_blobs + image_blobs};
    litecheck_write(header, sizeof header);
    if (server->used > outputs) litecheck_write(server->memory + outputs, server->used - outputs);
  }
  if (image_blobs == 0) return;
  write_blob(server->memory, server->arena_start);
  write_blob(server->memory + server->arena_end, server->image_size - server->arena_end);
}

/* Nothing says what the model needs, so its arena is three quarters of what is left. */
static int read_plain_run(runtime_server* server, uint32_t blob_count) {
  if (blob_count == 0) return skip_blobs(server, 0);
  litecheck_request* const request = &server->request;
  litecheck_bytes* const inputs =
      (litecheck_bytes*)take(server, blob_count - 1, sizeof *inputs, kRuntimeAlignment);
  for (uint32_t i = 0; i < blob_count; ++i) {
    if (!read_new_blob(server, i == 0 || inputs == NULL ? &request->model : &inputs[i - 1]))
      return 0;
  }
  request->inputs = inputs;
  request->input_count = blob_count - 1;
  request->arena_size = (size_t)((server->capacity - server->used) / 4) * 3;
  request->arena = take(server, request->arena_size, 1, kRuntimeAlignment);
  return 1;
}

/* The blobs are: where the arena starts and ends, and the image's size; the image before the arena;
 * the arena's first bytes, to be repeated; the image after it; and an offset and a size for the
 * model and for each input. */
static int read_image_run(runtime_server* server, uint32_t blob_count) {
  uint32_t bounds[3] = {0, 0, 0};
  if (blob_count != kBlobsOfImageRun) return skip_blobs(server, blob_count);
  if (!read_exact_blob(server, bounds, sizeof bounds)) return 0;
  if (bounds[0] > bounds[1] || bounds[1] > bounds[2] || bounds[2] > server->capacity)
    return skip_blobs(server, blob_count - 1);
  server->arena_start = bounds[0];
  server->arena_end = bounds[1];
  server->image_size = server->used = bounds[2];

  uint8_t* const arena = server->memory + bounds[0];
  const uint32_t arena_size = bounds[1] - bounds[0];
  uint32_t filled = arena_size < kArenaPatternBytes ? arena_size : kArenaPatternBytes;
  litecheck_bytes list = {NULL, 0};
  if (!read_exact_blob(server, server->memory, bounds[0]) ||
      !read_exact_blob(server, arena, filled) ||
      !read_exact_blob(server, server->memory + bounds[1], bounds[2] - bounds[1]) ||
      !read_new_blob(server, &list))
    return 0;
  while (filled < arena_size) {
    const uint32_t more = filled < arena_size - filled ? filled : arena_size - filled;
    memcpy(arena + filled, arena, more);
    filled += more;
  }

  const size_t count = list.size / sizeof(uint32_t[2]);
  litecheck_bytes* const buffers =
      (litecheck_bytes*)take(server, count, sizeof *buffers, kRuntimeAlignment);
  if (buffers == NULL) return 1;
  server->is_garbled |= count == 0;
  for (size_t i = 0; i < count; ++i) {
    uint32_t place[2];
    memcpy(place, (const uint8_t*)list.data + i * sizeof place, sizeof place);
    server->is_garbled |= place[0] > bounds[2] || place[1] > bounds[2] - place[0];
    if (server->is_garbled) break;
    buffers[i].data = server->memory + place[0];
    buffers[i].size = place[1];
  }
  if (server->is_garbled) return 1;
  server->request.model = buffers[0];
  server->request.inputs = buffers + 1;
  server->request.input_count = count - 1;
  server->request.arena = arena_size == 0 ? NULL : arena;
  server->request.arena_size = arena_size;
  return 1;
}

static int answer_run(runtime_server* server, uint32_t tag, uint32_t blob_count) {
  server->has_model = 0;
  server->used = server->image_size = 0;
  if (!(tag == kRunTag ? read_plain_run : read_image_run)(server, blob_count)) return 0;
  server->kept = server->used;
  if (!server->is_garbled) invoke_runtime(server, NULL);
  return 1;
}

static int answer_again(runtime_server* server, uint32_t blob_count) {
  const size_t count = server->request.input_count;
  if (server->run_again == NULL || !server->has_model || blob_count != 2 * count)
    return skip_blobs(server, blob_count);
  server->used = server->kept;
  litecheck_bytes* const shapes =
      (litecheck_bytes*)take(server, blob_count, sizeof *shapes, kRuntimeAlignment);
  for (uint32_t i = 0; i < blob_count; ++i) {
    if (!read_new_blob(server, shapes == NULL ? NULL : &shapes[i % 2 * count + i / 2])) return 0;
  }
  if (shapes != NULL) server->request.inputs = shapes + count;
  invoke_runtime(server, shapes);
  return 1;
}

static uint32_t arena_for(uint32_t tensor_bytes, uint32_t tensor_count) {
  if (litecheck_plugin.arena_bytes == NULL) return 0;
  const size_t size = litecheck_plugin.arena_bytes(tensor_bytes, tensor_count);
  return size == (uint32_t)size ? (uint32_t)size : UINT32_MAX;
}

static int answer_arena(runtime_server* server, uint32_t blob_count) {
  uint32_t tensors[2] = {0, 0};
  if (blob_count != 1) return skip_blobs(server, blob_count);
  if (!read_exact_blob(server, tensors, sizeof tensors)) return 0;
  if (server->is_garbled) return 1;
  const uint32_t size = arena_for(tensors[0], tensors[1]);
  reply(kDoneTag, 1, &size, sizeof size);
  return 1;
}

/* From the arenas of three models, the host works out how large a case may be. */
static void declare_runtime(runtime_server* server) {
  static const char kMark[] = "litecheck device runtime";
  const uint32_t words[] = {litecheck_plugin.abi_version, server->capacity,
                            server->run_again != NULL};
  const uint32_t arenas[] = {arena_for(256, 4), arena_for(256 + server->capacity / 4, 4),
                             arena_for(256, 4 + 32)};
  server->has_model = 0;
  reply(kDoneTag, 3, kMark, sizeof kMark - 1);
  write_blob(words, sizeof words);
  write_blob(arenas, sizeof arenas);
}

static int answer_runtime_request(runtime_server* server) {
  uint32_t tag_and_count[2];
  if (!find_magic() || !litecheck_read(tag_and_count, sizeof tag_and_count)) return 0;
  const uint32_t tag = tag_and_count[0], blob_count = tag_and_count[1];
  server->is_full = server->is_garbled = 0;
  server->output_blobs = server->output_bytes = 0;
  int is_open = 1;
  if (tag == kHelloTag && blob_count == 0) {
    declare_runtime(server);
  } else if (tag == kRunTag || tag == kImageRunTag) {
    is_open = answer_run(server, tag, blob_count);
  } else if (tag == kAgainTag) {
    is_open = answer_again(server, blob_count);
  } else if (tag == kArenaTag) {
    is_open = answer_arena(server, blob_count);
  } else {
    is_open = skip_blobs(server, blob_count);
  }
  if (is_open && server->is_garbled) {
    static const char kReason[] = "the device cannot take this request";
    reply(kRefusedTag, 1, kReason, sizeof kReason - 1);
  }
  return is_open;
}

static void serve_runtime(uint8_t* memory, uint32_t capacity) {
  runtime_server server;
  memset(&server, 0, sizeof server);
  server.run_again = RUN_AGAIN;
  server.memory = memory;
  server.capacity = capacity;
  server.request.add_output = add_output;
  server.request.context = &server;
  while (answer_runtime_request(&server)) continue;
}

void litecheck_device_serve(void* memory, size_t size) {
  const size_t gap = (size_t)(0 - (uintptr_t)memory) % LITECHECK_MAX_ALIGNMENT;
  request asked;
  asked.image = (uint8_t*)memory + gap;
  asked.capacity = size > gap ? (uint32_t)(size - gap) : 0;
  if (litecheck_plugin.run_model != NULL && litecheck_plugin.kernel_count == 0) {
    serve_runtime(asked.image, asked.capacity);
    return;
  }
  while (read_request(&asked)) answer(&asked);
}
