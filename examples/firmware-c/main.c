/* Runs on a Cortex-M0, with no C library. It prints the activity in each window of a recording,
   through the debugger or the emulator. */

#include "activity.h"

/* Stands in for the sensor. */
static const activity_Features recording[] = {
#include "recording.inc"
};

/* Two requests of Arm's semihosting, and the reason that reports a clean exit. */
enum { WRITE_STRING = 0x04, EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

static void ask_host(uint32_t request, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = request;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void reset(void) {
    for (size_t window = 0; window < sizeof recording / sizeof recording[0]; window++) {
        activity_Class answer = activity_predict(&recording[window]);
        ask_host(WRITE_STRING, (uintptr_t)activity_Class_label(answer));
        ask_host(WRITE_STRING, (uintptr_t) "\n");
    }
    ask_host(EXIT, APPLICATION_EXIT);
    for (;;) {
    }
}
