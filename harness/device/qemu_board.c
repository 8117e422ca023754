/* Start-up code and byte transport for QEMU's mps2-an386 (Cortex-M4), mps3-an547 (Cortex-M55) and
 * virt (32-bit RISC-V). On a real board your SDK starts the core, and the last two functions use a
 * UART or USB. */
#include <litecheck/target.h>
#include <string.h>

#ifndef LITECHECK_BOARD_MEMORY
#define LITECHECK_BOARD_MEMORY (64 * 1024)
#endif

/* Semihosting operations, and their arguments. */
enum { kOpen = 0x01, kWriteText = 0x04, kWrite = 0x05, kRead = 0x06, kExit = 0x18 };
enum { kForReading = 1, kForWriting = 5, kForAppending = 9 };
enum { kApplicationExit = 0x20026, kRunTimeError = 0x20023 };

static uint8_t memory[LITECHECK_BOARD_MEMORY];
static uintptr_t input, output;

static uintptr_t semihost(uintptr_t operation, const void* argument) {
#ifdef __riscv
  register uintptr_t first __asm__("a0") = operation;
  register const void* second __asm__("a1") = argument;
  /* The three must be uncompressed, and on one page. */
  __asm__ volatile(
      ".balign 16; .option push; .option norvc;"
      "slli zero, zero, 31; ebreak; srai zero, zero, 7; .option pop"
      : "+r"(first)
      : "r"(second)
      : "memory");
#else
  register uintptr_t first __asm__("r0") = operation;
  register const void* second __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(first) : "r"(second) : "memory");
#endif
  return first;
}

/* As files, because QEMU's console moves one byte at a time. */
static uintptr_t open_on_host(const char* path, uintptr_t mode) {
  const uintptr_t arguments[] = {(uintptr_t)path, mode, strlen(path)};
  return semihost(kOpen, arguments);
}

/* Returns 0 if the host moves nothing more. */
static int transfer(uintptr_t operation, uintptr_t file, uintptr_t address, size_t count) {
  while (count > 0) {
    const uintptr_t arguments[] = {file, address, count};
    const size_t left = semihost(operation, arguments);
    if (left >= count) return 0;
    address += count - left;
    count = left;
  }
  return 1;
}

__attribute__((aligned(4))) static void on_fault(void) {
  semihost(kWriteText, "the core took a fault\n");
  semihost(kExit, (const void*)kRunTimeError);
}

void _exit(int status) {
  for (;;) semihost(kExit, (const void*)(status == 0 ? kApplicationExit : kRunTimeError));
}

static void serve(void) {
  input = open_on_host("/dev/stdin", kForReading);
  output = open_on_host("/dev/stdout", kForWriting);
  litecheck_device_serve(memory, sizeof memory);
  _exit(0);
}

#ifdef __riscv

/* picolibc has started the core, and its own semihosting takes printf to the log. */
int main(void) {
  __asm__ volatile(".option push; .option arch, +zicsr; csrw mtvec, %0; .option pop"
                   :
                   : "r"(on_fault));
  serve();
}

#else

typedef void constructor(void);
extern uint32_t stack_top;
extern constructor* const __init_array_start[] __attribute__((weak));
extern constructor* const __init_array_end[] __attribute__((weak));
static uintptr_t errors;

/* For newlib, so that printf and a failed assert reach the log. */
int _write(int file, const char* text, int count) {
  (void)file;
  return transfer(kWrite, errors, (uintptr_t)text, (size_t)count) ? count : -1;
}

/* What the usual start-up files define, for `exit` and for static objects in C++. */
__attribute__((weak)) void* __dso_handle;
__attribute__((weak)) void _fini(void) {}

/* QEMU has loaded the data and cleared the rest, so there is nothing to copy. */
void on_reset(void) {
  *(volatile uint32_t*)0xE000ED88 |= 0xFu << 20; /* Turns on floating point and Helium. */
  __asm__ volatile("dsb; isb" ::: "memory");
  errors = open_on_host(":tt", kForAppending);
  for (constructor* const* next = __init_array_start; next < __init_array_end; ++next) (*next)();
  serve();
}

__attribute__((used, section(".vectors"))) static const struct {
  const void* stack;
  void (*handlers[6])(void);
} kVectors = {&stack_top, {on_reset, on_fault, on_fault, on_fault, on_fault, on_fault}};

#endif

int litecheck_read(void* bytes, size_t count) {
  return transfer(kRead, input, (uintptr_t)bytes, count);
}

void litecheck_write(const void* bytes, size_t count) {
  transfer(kWrite, output, (uintptr_t)bytes, count);
}
