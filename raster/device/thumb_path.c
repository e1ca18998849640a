/* path.c's loop in Thumb-2, which keeps the whole matrix in registers. */
#include "flatten.h"

#if FWKIT_USE_DSP

#define READ_PATH fwkit_read_wide_path
#define IS_COMPACT 0
#include "thumb_path.h"

#define READ_PATH fwkit_read_compact_path
#define IS_COMPACT 1
#include "thumb_path.h"

#endif
