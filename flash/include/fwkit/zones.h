/* Named, nested zones of code, timed by DWT_CYCCNT. `fwkit profile` reads them over the probe.
 *
 *     FWKIT_ZONE_BEGIN("layout");
 *     lay_out();
 *     FWKIT_ZONE_END();
 *
 *     { FWKIT_ZONE("paint"); paint(); }    ends with its block, however that is left
 *
 * Unless FWKIT_PROFILE is defined, the macros leave no code and no data. This header and
 * zones.c need only a privileged Cortex-M3, M4 or M7; they use no board support or C library.
 *
 * An interrupt handler may have zones, which nest in whatever it interrupted. Zones must end
 * in the reverse of the order in which they began, so keep them to one thread of an RTOS.
 */
#ifndef FWKIT_ZONES_H
#define FWKIT_ZONES_H

#ifdef __cplusplus
extern "C" {
#endif

/* Begins the zone `name`, or with a null pointer ends the innermost one. Use the macros. */
void fwkit_zone_mark(const char *name);

#ifdef __cplusplus
}
#endif

#ifdef FWKIT_PROFILE

/* The host reads a name long after the call, so "" lets nothing but a string literal pass. */
#define FWKIT_ZONE_BEGIN(name) fwkit_zone_mark("" name)
#define FWKIT_ZONE_END() fwkit_zone_mark(0)

static inline __attribute__((always_inline, unused)) void fwkit_zone_leave_block(const char *guard)
{
    (void)guard;
    FWKIT_ZONE_END();
}

#define FWKIT_ZONE_PASTE(prefix, number) prefix##number
#define FWKIT_ZONE_GUARD(number) FWKIT_ZONE_PASTE(fwkit_zone_guard_, number)
#define FWKIT_ZONE(name)                                       \
    __attribute__((cleanup(fwkit_zone_leave_block), unused))   \
    const char FWKIT_ZONE_GUARD(__COUNTER__) = (FWKIT_ZONE_BEGIN(name), 0)

#else

#define FWKIT_ZONE_BEGIN(name) ((void)sizeof("" name))
#define FWKIT_ZONE_END() ((void)0)
#define FWKIT_ZONE(name) ((void)sizeof("" name))

#endif
#endif
