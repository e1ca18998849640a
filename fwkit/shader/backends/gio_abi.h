#ifndef FWKIT_GIO_ABI
#define FWKIT_GIO_ABI 1

/* These have the layouts of the structs that Gio's CPU runtime passes to a shader. */

typedef struct fwkit_gio_buffer {
    void *data;
    int32_t size_bytes;
    int32_t robustness_bytes;
#if UINTPTR_MAX == 0xffffffffu
    uint32_t padding;
#endif
} fwkit_gio_buffer;

typedef struct fwkit_gio_image {
    void *pixels;
    int32_t width, height, depth;
    int32_t stride_bytes, slice_bytes, sample_bytes, sample_count, size_bytes;
    uint8_t unused[sizeof(void *) == 4 ? 28 : 40];
} fwkit_gio_image;

typedef struct fwkit_gio_program_data {
    void *descriptor_sets[4];
    uint32_t dynamic_offsets[12];
    uint32_t group_counts[4];
    uint32_t local_size[4];
    uint32_t invocations_per_subgroup, subgroups_per_workgroup, invocations_per_workgroup;
    uint8_t push_constants[128];
    void *constants;
} fwkit_gio_program_data;

typedef struct fwkit_gio_program_info {
    size_t workspace_bytes;
    uint8_t has_barriers; /* zero here, since one call to begin runs a whole workgroup */
    size_t descriptor_set_bytes;
    int32_t local_size[3];
    void *(*begin)(fwkit_gio_program_data *, int32_t, int32_t, int32_t, void *, int32_t, int32_t);
    uint8_t (*await)(void *, int32_t *);
    void (*destroy)(void *);
} fwkit_gio_program_info;

#endif
