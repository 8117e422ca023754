/* Both mps2-an386 and mps3-an547 have at least this much memory at these two places. */
MEMORY {
  code (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  data (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}
ENTRY(on_reset)
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > code
  .ARM.exidx : { *(.ARM.exidx*) } > code
  .data : { *(.data*) } > data
  .bss : { *(.bss*) *(COMMON) } > data
  end = ALIGN(8);
  stack_top = ORIGIN(data) + LENGTH(data);
}
