/* The scene format: a display list of little-endian 32-bit words.
 *
 * A scene is a header and then records. Drawing records are painted in order.
 * They refer to definitions (paths, transforms, paints, fonts, other scenes) by
 * offset, counted in words from the scene's first word, so a scene can sit at
 * any aligned address and no state passes from one record to the next. A
 * definition lies wholly before any record that refers to it.
 *
 * Lengths are Q16.16 in the units of the record's transform. Colours are
 * 0xAARRGGBB and not premultiplied. Flags that are not named here are zero.
 *
 * To grow, the format adds a feature bit for whatever changes pixels, and a hint
 * for whatever does not. The version changes only if old scenes change meaning.
 */
#ifndef FWKIT_SCENE_H
#define FWKIT_SCENE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FWKIT_SCENE_MAGIC 0x43535746u /* "FWSC" */
#define FWKIT_SCENE_VERSION 1u
#define FWKIT_MAX_DEPTH 32 /* of clips, groups and placed scenes inside each other */

#define FWKIT_ONE 65536 /* 1.0 in Q16.16 */

/* What a scene uses beyond solid fills, and what a renderer draws. */
#define FWKIT_FEATURE_STROKES 0x001u
#define FWKIT_FEATURE_DASHES 0x002u
#define FWKIT_FEATURE_GRADIENTS 0x004u
#define FWKIT_FEATURE_DITHER 0x008u
#define FWKIT_FEATURE_IMAGES 0x010u
#define FWKIT_FEATURE_CLIPS 0x020u
#define FWKIT_FEATURE_GROUPS 0x040u
#define FWKIT_FEATURE_TEXT 0x080u
#define FWKIT_FEATURE_PLACED_SCENES 0x100u
#define FWKIT_FEATURE_ALL 0x1FFu

/* Pixel formats, of targets and of images. */
#define FWKIT_FORMAT_ARGB8888 0u /* premultiplied */
#define FWKIT_FORMAT_RGB565 1u
#define FWKIT_FORMAT_A8 2u

/* A font or a scene that is stored apart from the scene that refers to it. */
typedef struct fwkit_resource {
    const void *data; /* aligned to 4 bytes */
    uint32_t size_bytes;
} fwkit_resource;

/* A scene in memory. A stored scene has no resources. */
typedef struct fwkit_scene {
    const void *data; /* aligned to 4 bytes */
    uint32_t size_bytes;
    const fwkit_resource *resources; /* indexed by FWKIT_RECORD_EXTERNAL */
    uint32_t resource_count;
} fwkit_scene;

/* x' = xx * x + xy * y + dx and y' = yx * x + yy * y + dy, in the order of SVG's matrix().
 *
 * The six are Q16.16 while the exponents are zero. The first four are scaled by
 * 2^scale_exponent and the last two by 2^offset_exponent, so that a very small or
 * very large factor keeps 31 bits.
 */
typedef struct fwkit_transform {
    int32_t xx, yx, xy, yy, dx, dy;
    int32_t scale_exponent, offset_exponent;
} fwkit_transform;

#define FWKIT_MAX_EXPONENT 64 /* either sign */
#define FWKIT_IDENTITY {FWKIT_ONE, 0, 0, FWKIT_ONE, 0, 0, 0, 0}

/* The transform that applies `inner` and then `outer`. `result` may be either of them. */
void fwkit_transform_multiply(fwkit_transform *result, const fwkit_transform *outer,
                              const fwkit_transform *inner);

/* The view that fits a valid scene into a width and height in pixels, and centres it. */
void fwkit_transform_fit(fwkit_transform *view, const fwkit_scene *scene, int32_t width,
                         int32_t height);

/* Holds its corners. Nothing is inside one whose x0 is above its x1. */
typedef struct fwkit_bounds {
    int32_t x0, y0, x1, y1;
} fwkit_bounds;

typedef struct fwkit_scene_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size_bytes;   /* of the header and all records */
    uint32_t features;     /* including those of the scenes that it places */
    int32_t width, height; /* above zero; used to fit the scene, and does not clip it */
    uint32_t depth;        /* the deepest nesting, counted through the scenes that it places */
    uint32_t first_record; /* an offset, so that the header can grow */
} fwkit_scene_header;

/* Each record starts with a tag: its kind, and its size in words including the tag. */
#define FWKIT_TAG(kind, size_words) ((uint32_t)(kind) | (uint32_t)(size_words) << 8)
#define FWKIT_TAG_KIND(tag) ((tag) & 0xFFu)
#define FWKIT_TAG_WORDS(tag) ((tag) >> 8)

/* Records that draw. */
#define FWKIT_RECORD_FILL 0x01u
#define FWKIT_RECORD_STROKE 0x02u
#define FWKIT_RECORD_TEXT 0x03u
#define FWKIT_RECORD_PLACE 0x04u
#define FWKIT_RECORD_CLIP 0x05u
#define FWKIT_RECORD_GROUP 0x06u
/* Definitions, which a renderer steps over until something refers to them. */
#define FWKIT_FIRST_DEFINITION 0x40u
#define FWKIT_RECORD_PATH 0x40u
#define FWKIT_RECORD_TRANSFORM 0x41u
#define FWKIT_RECORD_LINEAR_GRADIENT 0x42u
#define FWKIT_RECORD_RADIAL_GRADIENT 0x43u
#define FWKIT_RECORD_IMAGE_PAINT 0x44u
#define FWKIT_RECORD_IMAGE 0x45u
#define FWKIT_RECORD_EMBEDDED 0x46u
#define FWKIT_RECORD_EXTERNAL 0x47u
/* Hints, which change the time and never a pixel. A reader steps over those it does not know. */
#define FWKIT_FIRST_HINT 0x80u
#define FWKIT_RECORD_HIDDEN 0x80u
#define FWKIT_RECORD_HIDDEN_BACKGROUND 0x81u

/* Flags of fills, strokes and text. */
#define FWKIT_DRAW_EVEN_ODD 0x1u     /* fills only; otherwise the rule is non-zero */
#define FWKIT_DRAW_PAINT_RECORD 0x2u /* `paint` is the offset of a gradient or image paint */

/* How a fill, a stroke and a run of text all start. */
typedef struct fwkit_draw_record {
    uint32_t tag, flags;
    uint32_t transform; /* into the scene's units; an offset of 0 is the identity, everywhere */
    uint32_t paint;     /* a colour, unless FWKIT_DRAW_PAINT_RECORD is set */
} fwkit_draw_record;

typedef struct fwkit_fill_record {
    fwkit_draw_record draw;
    uint32_t path;
} fwkit_fill_record;

#define FWKIT_CAP_BUTT 0u
#define FWKIT_CAP_ROUND 1u
#define FWKIT_CAP_SQUARE 2u
#define FWKIT_JOIN_MITER 0u
#define FWKIT_JOIN_ROUND 1u
#define FWKIT_JOIN_BEVEL 2u
#define FWKIT_JOIN_MITER_CLIP 3u /* cut off at the limit, where MITER falls back to a bevel */

/* Followed by `dash_count` lengths, alternately on and off. The count is even. */
typedef struct fwkit_stroke_record {
    fwkit_draw_record draw;
    uint32_t path;
    int32_t width; /* 0 is a hairline: one pixel under any transform */
    uint32_t cap, join;
    int32_t miter_limit;
    int32_t dash_offset;
    uint32_t dash_count;
} fwkit_stroke_record;

typedef struct fwkit_glyph {
    uint32_t index; /* in the font */
    int32_t x;      /* of its origin */
} fwkit_glyph;

/* Glyphs on one baseline. Followed by `glyph_count` of fwkit_glyph. */
typedef struct fwkit_text_record {
    fwkit_draw_record draw;
    uint32_t font; /* an embedded or external record */
    int32_t size;  /* of the em */
    int32_t baseline;
    fwkit_bounds bounds; /* around all of its glyphs */
    uint32_t glyph_count;
} fwkit_text_record;

/* Draws another scene, which has no external records of its own. */
typedef struct fwkit_place_record {
    uint32_t tag, flags;
    uint32_t transform;
    uint32_t scene; /* an embedded or external record */
} fwkit_place_record;

/* The records from here to `content` draw a mask, of which only alpha counts. Those from
 * `content` to `end` are drawn as one picture through it. Both may hold any record. */
typedef struct fwkit_clip_record {
    uint32_t tag, flags;
    uint32_t end;
    uint32_t content;
} fwkit_clip_record;

/* The records from here to `end` are drawn as one picture, and then faded. */
typedef struct fwkit_group_record {
    uint32_t tag, flags;
    uint32_t end;
    uint32_t opacity; /* 0 to 255 */
} fwkit_group_record;

#define FWKIT_VERB_MOVE 1u  /* one point */
#define FWKIT_VERB_LINE 2u  /* one point */
#define FWKIT_VERB_QUAD 3u  /* two points */
#define FWKIT_VERB_CUBIC 4u /* three points */
#define FWKIT_VERB_CLOSE 5u /* none */

#define FWKIT_PATH_COMPACT 0x1u /* a point is one word: whole units, x low and y high */

/* Followed, to the end of the record, by a word of up to eight verbs (four bits each, lowest
 * first, then zeros), their points (x, y), the next word of verbs, and so on. The first verb
 * is a move, and so is any that follows a close. A fill closes what is left open. */
typedef struct fwkit_path_record {
    uint32_t tag, flags;
    fwkit_bounds bounds; /* around all points, control points too; Q16.16 even if compact */
} fwkit_path_record;

typedef struct fwkit_transform_record {
    uint32_t tag;
    fwkit_transform transform;
} fwkit_transform_record;

/* Flags of gradients and image paints. */
#define FWKIT_SPREAD_PAD 0u
#define FWKIT_SPREAD_REPEAT 1u
#define FWKIT_SPREAD_REFLECT 2u
#define FWKIT_SPREAD_MASK 0x3u
#define FWKIT_PAINT_DITHER 0x4u   /* gradients, when the target is RGB565 */
#define FWKIT_PAINT_BILINEAR 0x8u /* images; otherwise the nearest pixel */

typedef struct fwkit_stop {
    int32_t offset; /* 0 to FWKIT_ONE, and no less than the one before */
    uint32_t colour;
} fwkit_stop;

/* Runs from (x0, y0) to (x1, y1), or if radial from the focal circle (x0, y0, r0) to the
 * circle (x1, y1, r1). Followed by `stop_count` of fwkit_stop, at least one. */
typedef struct fwkit_gradient_record {
    uint32_t tag, flags;
    uint32_t transform; /* into the units of the record that it paints */
    int32_t x0, y0, r0, x1, y1, r1;
    uint32_t stop_count;
} fwkit_gradient_record;

/* Pixel (i, j) of the image covers the unit square at (i, j). */
typedef struct fwkit_image_paint_record {
    uint32_t tag, flags;
    uint32_t transform; /* into the units of the record that it paints */
    uint32_t image;
    uint32_t colour; /* what an A8 image is drawn in; other formats take only its alpha */
} fwkit_image_paint_record;

#define FWKIT_MAX_IMAGE_SIZE 8192

/* Followed by rows of pixels with no gap between them, then padding to a whole word. */
typedef struct fwkit_image_record {
    uint32_t tag, format;
    uint32_t width, height; /* 1 to FWKIT_MAX_IMAGE_SIZE */
} fwkit_image_record;

/* FWKIT_RECORD_EMBEDDED is a tag and then a whole font or scene. */

typedef struct fwkit_external_record {
    uint32_t tag;
    uint32_t index; /* into fwkit_scene's resources */
} fwkit_external_record;

/* FWKIT_RECORD_HIDDEN is a tag and then any number of fwkit_bounds, in the scene's units: later
 * opaque fills cover these parts of the next record. FWKIT_RECORD_HIDDEN_BACKGROUND, as a
 * scene's first record, says the same of the background. */

#ifdef __cplusplus
}
#endif

#endif
