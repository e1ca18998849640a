/* What the dashboard shows. A product would take these from its meters. */
#ifndef READINGS_H
#define READINGS_H

#include <stdint.h>

#define HISTORY_LENGTH 25 /* one sample for each update, which stands for 30 seconds */

typedef struct readings {
    int32_t minute_of_day;
    int32_t solar_w, solar_peak_w, solar_today_wh;
    int32_t home_w[HISTORY_LENGTH]; /* the latest is last */
    int32_t grid_w;                 /* negative while exporting */
    int32_t battery_percent;
    int32_t water_tenths_c;
} readings;

/* A made-up afternoon with passing clouds, `step` updates after it starts. */
void readings_simulate(readings *out, int32_t step);

#endif
