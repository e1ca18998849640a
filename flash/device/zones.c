/* Keeps statistics for each zone in `fwkit_zones`, which flash/profiling/zones.py decodes.
 *
 * Zones are timed on a clock that stands still inside fwkit_zone_mark, so that a zone's time
 * holds neither its own bookkeeping nor that of the zones inside it.
 */
#ifdef FWKIT_PROFILE

#include <fwkit/zones.h>
#include <stdint.h>

/* A name counts once for each zone that it is nested in. */
#ifndef FWKIT_ZONE_CAPACITY
#define FWKIT_ZONE_CAPACITY 32
#endif

/* Durations kept for the median. Past this count they are a uniform random sample. */
#ifndef FWKIT_ZONE_SAMPLES
#define FWKIT_ZONE_SAMPLES 128
#endif

/* Armv7-M Architecture Reference Manual, C1.6 and C1.8. */
#define DEMCR (*(volatile uint32_t *)0xE000EDFCu)
#define DEMCR_TRCENA (1u << 24)
#define DWT_CTRL (*(volatile uint32_t *)0xE0001000u)
#define DWT_CTRL_CYCCNTENA 1u
#define DWT_CYCCNT (*(volatile uint32_t *)0xE0001004u)

#define MAGIC 0x4E5A5746u /* "FWZN" */
#define VERSION 1u

#define COUNTER_DEAD 1u    /* the counter does not move, even when it is enabled */
#define COUNTER_STOPPED 2u /* it was switched off while a zone was open */
#define TABLE_FULL 4u
#define END_WITHOUT_BEGIN 8u

typedef struct {
    uint64_t total_cycles;
    uint64_t minimum_cycles;
    uint64_t maximum_cycles;
    uint64_t began_at;
    const char *name;
    uint32_t parent; /* zones are numbered from 1, and 0 is none */
    uint32_t count;
    uint32_t reserved;
    uint32_t samples[FWKIT_ZONE_SAMPLES];
} zone;

/* The layout is pinned: any later fwkit reads firmware that was built with this one. */
struct {
    uint32_t magic;
    uint32_t version;
    uint32_t zone_size_bytes;
    uint32_t sample_capacity;
    uint32_t zone_count;
    uint32_t innermost;
    uint32_t flags;
    uint32_t overhead_cycles; /* from the end of one mark to the start of the next */
    zone zones[FWKIT_ZONE_CAPACITY];
} fwkit_zones __attribute__((used));

static uint64_t clock_cycles;
static uint32_t clock_resumed_at;
static uint32_t dropped_depth;
static uint32_t random_state;
static enum { FRESH, CALIBRATING, RECORDING } stage;

/* A debugger's reset or departure switches the counter off. */
static int counter_was_off(void)
{
    if ((DEMCR & DEMCR_TRCENA) && (DWT_CTRL & DWT_CTRL_CYCCNTENA))
        return 0;
    DEMCR |= DEMCR_TRCENA;
    DWT_CTRL |= DWT_CTRL_CYCCNTENA;
    return 1;
}

/* Each file has its own copy of a literal, so equal names may differ in address. */
static int same_name(const char *a, const char *b)
{
    if (a == b)
        return 1;
    while (*a == *b && *a)
        a++, b++;
    return *a == *b;
}

static zone *find_or_add(const char *name)
{
    zone *entry = fwkit_zones.zones;
    for (; entry < fwkit_zones.zones + fwkit_zones.zone_count; entry++) {
        if (entry->parent == fwkit_zones.innermost && same_name(entry->name, name))
            return entry;
    }
    if (fwkit_zones.zone_count == FWKIT_ZONE_CAPACITY)
        return 0;
    entry->name = name;
    entry->parent = fwkit_zones.innermost;
    fwkit_zones.zone_count++;
    return entry;
}

static void begin(const char *name)
{
    zone *entry = dropped_depth ? 0 : find_or_add(name);
    if (!entry) {
        fwkit_zones.flags |= TABLE_FULL;
        dropped_depth++;
        return;
    }
    entry->began_at = clock_cycles;
    fwkit_zones.innermost = (uint32_t)(entry - fwkit_zones.zones) + 1;
}

static void record(zone *entry, uint64_t cycles)
{
    uint32_t slot = entry->count;
    if (slot >= FWKIT_ZONE_SAMPLES) {
        /* Reservoir sampling, on the high bits of a linear congruential generator. */
        random_state = random_state * 1664525u + 1013904223u;
        slot = (uint32_t)(random_state * (entry->count + (uint64_t)1) >> 32);
    }
    if (slot < FWKIT_ZONE_SAMPLES)
        entry->samples[slot] = cycles > UINT32_MAX ? UINT32_MAX : (uint32_t)cycles;
    if (entry->count == 0 || cycles < entry->minimum_cycles)
        entry->minimum_cycles = cycles;
    if (cycles > entry->maximum_cycles)
        entry->maximum_cycles = cycles;
    entry->total_cycles += cycles;
    entry->count++;
}

static void end(void)
{
    if (dropped_depth) {
        dropped_depth--;
    } else if (fwkit_zones.innermost == 0) {
        fwkit_zones.flags |= END_WITHOUT_BEGIN;
    } else {
        zone *entry = &fwkit_zones.zones[fwkit_zones.innermost - 1];
        record(entry, clock_cycles - entry->began_at);
        fwkit_zones.innermost = entry->parent;
    }
}

/* Times an empty zone. The least of several leaves out cold caches. */
static __attribute__((noinline)) void fwkit_zone_calibrate(void)
{
    uint32_t least = UINT32_MAX;
    stage = CALIBRATING;
    for (int attempt = 0; attempt < 4; attempt++) {
        FWKIT_ZONE_BEGIN("");
        FWKIT_ZONE_END();
        if (clock_cycles < least)
            least = (uint32_t)clock_cycles;
    }
    fwkit_zones.overhead_cycles = least;
    fwkit_zones.zone_size_bytes = sizeof(zone);
    fwkit_zones.sample_capacity = FWKIT_ZONE_SAMPLES;
    fwkit_zones.version = VERSION;
    fwkit_zones.magic = MAGIC;
    stage = RECORDING;
}

static __attribute__((noinline)) void fwkit_zone_keep_books(const char *name, uint32_t paused_at)
{
    /* Right across a wrap of the counter, if marks are under 2**32 cycles apart. */
    uint32_t elapsed = paused_at - clock_resumed_at;
    if (stage == CALIBRATING) {
        clock_cycles = elapsed;
        return;
    }
    if (counter_was_off()) {
        if (fwkit_zones.innermost)
            fwkit_zones.flags |= COUNTER_STOPPED;
        elapsed = 0;
    }
    if (stage == FRESH)
        fwkit_zone_calibrate();
    if (elapsed > fwkit_zones.overhead_cycles)
        clock_cycles += elapsed - fwkit_zones.overhead_cycles;
    if (name)
        begin(name);
    else
        end();
    if (DWT_CYCCNT == paused_at)
        fwkit_zones.flags |= COUNTER_DEAD;
}

/* One function both begins and ends, so that every gap between marks has the same overhead. */
__attribute__((noinline)) void fwkit_zone_mark(const char *name)
{
    uint32_t primask;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(primask) : : "memory");
    fwkit_zone_keep_books(name, DWT_CYCCNT);
    clock_resumed_at = DWT_CYCCNT;
    __asm__ volatile("msr primask, %0" : : "r"(primask) : "memory");
}

#else

typedef int fwkit_zones_are_compiled_out; /* ISO C forbids an empty file */

#endif
