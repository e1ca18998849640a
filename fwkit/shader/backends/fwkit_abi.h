#ifndef FWKIT_SHADER_ABI
#define FWKIT_SHADER_ABI 1

/* Memory that is aligned as its widest scalar is. On the chip, 4 bytes are enough. */
typedef struct fwkit_buffer {
    void *data;
    uint32_t size_bytes;
} fwkit_buffer;

/* An image has the format that the shader declares. One that is declared rgba8, or without
   a format, may be a frame buffer instead. ARGB8888 stays premultiplied. */
#define FWKIT_IMAGE_DECLARED 0u
#define FWKIT_IMAGE_RGB565 1u
#define FWKIT_IMAGE_ARGB8888 2u
#define FWKIT_IMAGE_A8 3u

/* Sizes that an image's coordinates do not reach are ignored. A layer is the next coordinate. */
typedef struct fwkit_image {
    void *pixels;
    uint32_t width, height, depth;
    uint32_t stride_bytes; /* from one row to the next */
    uint32_t slice_bytes;  /* from one slice to the next */
    uint32_t format;
} fwkit_image;

/* A dispatch that is under way. Set groups, and start next at zero. */
typedef struct fwkit_grid {
    uint32_t groups[3];
    uint32_t next[3];
} fwkit_grid;

#endif
