/* The block of RAM through which firmware tells the host what happened.
 *
 * The host finds it by the symbol `fwkit_report`. Later versions only add fields at the end.
 * Addresses are held as integers, so the layout is the same wherever this header is read.
 */
#ifndef FWKIT_REPORT_H
#define FWKIT_REPORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FWKIT_REPORT_MAGIC 0x524B5746u /* "FWKR" */
#define FWKIT_REPORT_VERSION 1u

#define FWKIT_STATE_STARTING 0u  /* board support is bringing the board up */
#define FWKIT_STATE_RUNNING 1u   /* main has been called */
#define FWKIT_STATE_FINISHED 2u  /* see exit_code */
#define FWKIT_STATE_FAULTED 3u   /* see fault */
#define FWKIT_STATE_TIMED_OUT 4u /* see message */
#define FWKIT_STATE_PANICKED 5u  /* see message: a failed assertion, or fwkit_panic */

typedef struct fwkit_fault {
    uint32_t exception; /* IPSR: 3 is HardFault, and 16 + n an interrupt with no handler */
    uint32_t cfsr, hfsr, mmfar, bfar;
    uint32_t sp; /* the address of the exception frame */
    uint32_t exc_return;
    uint32_t stack_overflow;                    /* 1 if the main stack ran past its limit */
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr; /* zero where the frame could not be stored */
} fwkit_fault;

typedef struct fwkit_report_block {
    uint32_t magic;
    uint32_t version;
    uint32_t state; /* written last, after the fields that explain it */
    int32_t exit_code;
    uint64_t cycles;       /* the sum of all measurements */
    uint32_t measurements; /* how many have ended */
    uint32_t message;      /* a C string: what was waited for, or why firmware panicked */

    uint32_t frame_address; /* 0 when there is no whole frame in memory */
    uint32_t frame_width, frame_height;
    uint32_t frame_stride_bytes;
    uint32_t frame_format; /* a FWKIT_FORMAT_ of <fwkit/renderer.h> */
    uint32_t frames;       /* how many fwkit_default_renderer has finished */

    int32_t renderer_status;  /* of the latest frame */
    uint32_t renderer_name;   /* a C string: the renderer that drew the measured frame */
    uint32_t workspace_bytes; /* given to the renderer for the measured frame */

    uint32_t stack_bytes; /* the peak, filled in when firmware stops */
    uint32_t stack_limit; /* the stack is painted with FWKIT_STACK_PAINT from here... */
    uint32_t stack_top;   /* ...to here, so that the host can find the peak at any time */
    uint32_t clock_hz;
    uint32_t panel_name; /* a C string, once the display is on */

    fwkit_fault fault;
} fwkit_report_block;

#define FWKIT_STACK_PAINT 0xC5C5C5C5u

extern volatile fwkit_report_block fwkit_report;

#ifdef __cplusplus
}
#endif

#endif
