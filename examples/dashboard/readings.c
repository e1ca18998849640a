#include "readings.h"

#include <fwkit/builder.h>

#define STEPS_PER_LOOP 720
#define CHARGING_W 900

static int32_t wave(int32_t step, int32_t degrees_per_step, int32_t amplitude) {
    return fwkit_multiply(amplitude, fwkit_sin(FWKIT_INT(step * degrees_per_step % 360)));
}

static int32_t solar_w(int32_t step) {
    return 4500 + wave(step + 8, 5, 1700) + wave(step, 23, 350);
}

static int32_t home_w(int32_t step) {
    return 2900 + wave(step - 17, 19, 1000) + wave(step, 47, 700) + wave(step, 101, 350);
}

void readings_simulate(readings *out, int32_t step) {
    step %= STEPS_PER_LOOP;
    out->minute_of_day = 12 * 60 + 40 + step / 2;
    out->solar_w = solar_w(step);
    out->solar_peak_w = 6100;
    out->solar_today_wh = 18400 + step * 38;
    for (int32_t earlier = 0; earlier <= step; earlier++) {
        int32_t power_w = solar_w(earlier);
        if (power_w > out->solar_peak_w) out->solar_peak_w = power_w;
    }
    for (int32_t i = 0; i < HISTORY_LENGTH; i++) {
        out->home_w[i] = home_w(step - (HISTORY_LENGTH - 1) + i);
    }
    out->grid_w = out->home_w[HISTORY_LENGTH - 1] + CHARGING_W - out->solar_w;
    out->battery_percent = 68 + step / 24;
    out->water_tenths_c = 525 + step / 10;
}
