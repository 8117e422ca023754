/* Both mps2-an386 and mps3-an547 have at least this much memory at these two places. */
MEMORY {
  vectors (r) : ORIGIN = 0x00000000, LENGTH = 512K
  ram (rwx) : ORIGIN = 0x21000000, LENGTH = 4M
}
PHDRS { vectors PT_LOAD; code PT_LOAD; data PT_LOAD; }
ENTRY(on_reset)
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > vectors : vectors
  .text : { *(.text*) *(.rodata*) } > ram : code
  .ARM.exidx : { *(.ARM.exidx*) } > ram
  /* QEMU is slow to write to a page that has code. */
  .init_array : ALIGN(4K) {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
  } > ram : data
  .data : ALIGN(4K) { *(.data*) } > ram : data
  .bss : { *(.bss*) *(COMMON) } > ram
  end = ALIGN(8);
  stack_top = ORIGIN(ram) + LENGTH(ram);
  ASSERT(stack_top - end >= 64K, "there is no room for a stack; lower LITECHECK_BOARD_MEMORY")
}
