/* From an alarm that holds to the cause, the words and the lines of a report. No OpenCL. */
#pragma once

#include "harness/check/simulation.h"

/* What a simulation was of. */
struct sighting_place {
    const struct program *program;
    const struct case_test *test;
    const struct group_sample *sample;
    const struct simulation *simulation;
};

/* Of a divergence or an access outside. The first call makes the report a failure. Later ones add their
 * lines. */
void report_alarm(struct record *report, const struct sighting_place *place, const struct alarm *alarm);
/* The same for a race. With `lacks_flag`, it would be none if its barrier had both fences. */
void report_race(struct record *report, const struct sighting_place *place, const struct alarm *race,
                 bool lacks_flag);
/* `use` is Oclgrind's alarm, and `culprit` the declaration. Either may be NULL. */
void report_unset(struct record *report, const struct sighting_place *place, const struct alarm *use,
                  const struct node *culprit);
/* Whether it is an access just outside a buffer, which the guards make safe to run. */
bool stays_in_guard_zones(const struct sighting_place *place, const struct alarm *alarm);
