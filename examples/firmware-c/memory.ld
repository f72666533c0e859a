/* The nRF51822 of a BBC micro:bit, a Cortex-M0 that QEMU emulates. The model needs no RAM beyond
   the stack, so there is no data to set up. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 256K
    RAM : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS {
    .text : {
        /* The vector table: the top of the stack, and where to start, in Thumb mode. */
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        LONG(reset | 1)
        *(.text .text.* .rodata .rodata.*)
    } > FLASH
}
