/* The board's side of litecheck: the exec: protocol over litecheck_read and litecheck_write, for
 * the kernels of litecheck_plugin. C99 on a little-endian core, with no heap and under 2 KiB of
 * stack.
 *
 * The host sends an image of the memory, with the operands and guards in place, and gets it back
 * after the call. So all checking happens where a faulty kernel cannot damage it. */
#include <litecheck/target.h>
#include <string.h>

enum { kHelloTag = 1, kScratchTag = 2, kCallTag = 3 };
enum { kDoneTag = 0, kRefusedTag = 1 };
enum { kBufferCount = sizeof(litecheck_buffers) / sizeof(void*), kWordsForKernel = 6 };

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
  /* The host leaves off the ends of both, where a call has no use for them. */
  memset(&into->params, 0, sizeof into->params);
  memset(into->offsets, 0xFF, sizeof into->offsets);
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

/* NULL for a list without names. */
static const litecheck_named_kernel* named_kernels(void) {
  const int has_names = litecheck_plugin.abi_version == LITECHECK_ABI_VERSION_NAMED;
  return has_names ? (const void*)litecheck_plugin.kernels : NULL;
}

static const litecheck_kernel* kernel_at(size_t index) {
  return named_kernels() != NULL ? &named_kernels()[index].kernel : &litecheck_plugin.kernels[index];
}

/* Text 2i is the name of kernel i, and the next its preconditions. */
static const char* label_text(size_t index) {
  const litecheck_named_kernel* entry = &named_kernels()[index / 2];
  const char* text = index % 2 == 0 ? entry->name : entry->when;
  return text == NULL ? "" : text;
}

static void declare_names(void) {
  uint32_t size = 0;
  for (size_t i = 0; i < 2 * litecheck_plugin.kernel_count; ++i)
    size += (uint32_t)strlen(label_text(i)) + 1;
  litecheck_write(&size, sizeof size);
  for (size_t i = 0; i < 2 * litecheck_plugin.kernel_count; ++i)
    litecheck_write(label_text(i), strlen(label_text(i)) + 1);
}

static void declare(uint32_t capacity) {
  static const char kMark[] = "litecheck device";
  const uint32_t list_bytes = (uint32_t)litecheck_plugin.kernel_count * kWordsForKernel * 4;
  const uint32_t sizes[] = {8, litecheck_plugin.abi_version, capacity, list_bytes};
  reply(kDoneTag, named_kernels() != NULL ? 4 : 3, kMark, sizeof kMark - 1);
  litecheck_write(sizes, sizeof sizes);
  for (size_t i = 0; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_kernel* kernel = kernel_at(i);
    const uint32_t words[kWordsForKernel] = {
        (uint32_t)kernel->op, (uint32_t)kernel->type, kernel->scratch_bytes != NULL,
        kernel->alignment,    kernel->over_read,      kernel->in_place};
    litecheck_write(words, sizeof words);
  }
  if (named_kernels() != NULL) declare_names();
}

static const litecheck_kernel* find_kernel(const litecheck_params* params) {
  const int32_t type = params->second.type == LITECHECK_INT4 ? LITECHECK_INT4 : params->input.type;
  for (size_t i = (size_t)params->kernel_index; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_kernel* kernel = kernel_at(i);
    if (kernel->op == params->op && kernel->type == type) return kernel;
  }
  return NULL;
}

static void call(const litecheck_kernel* kernel, const request* asked) {
  void* at[kBufferCount];
  for (int i = 0; i < kBufferCount; ++i) {
    at[i] = asked->offsets[i] == NO_BUFFER ? NULL : asked->image + asked->offsets[i];
  }
  litecheck_buffers buffers;
  memcpy(&buffers, (const void*)at, sizeof buffers);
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
  const int has_params = asked->sizes[0] >= offsetof(litecheck_params, kernel_index);
  const int has_image = asked->sizes[1] > 0 && asked->sizes[2] > 0;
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

void litecheck_device_serve(void* memory, size_t size) {
  const size_t gap = (size_t)(0 - (uintptr_t)memory) % LITECHECK_MAX_ALIGNMENT;
  request asked;
  asked.image = (uint8_t*)memory + gap;
  asked.capacity = size > gap ? (uint32_t)(size - gap) : 0;
  while (read_request(&asked)) answer(&asked);
}
