/* QEMU's virt machine has 128 MiB from this address, and starts there. */
__flash = 0x80000000;
__flash_size = 16M;
__ram = 0x81000000;
__ram_size = 64M;
__stack_size = 64K;
INCLUDE picolibc.ld
