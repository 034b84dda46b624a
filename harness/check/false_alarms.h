/* The sound code at which Oclgrind raises an alarm. No OpenCL. */
#pragma once

#include "harness/check/alarms.h"
#include "harness/check/group_sample.h"
#include "harness/check/program.h"

enum alarm_worth {
    ALARM_HOLDS,
    ALARM_IS_FALSE,
    ALARM_IS_UNDECIDED, /* the kernel orders its accesses in a way that Oclgrind does not follow */
};

/* Of a race, an access outside or a divergence. */
enum alarm_worth alarm_worth(const struct alarm *alarm, const struct program *program, const char *kernel,
                             const struct group_sample *sample);
/* Whether the two work-items of a race are in different work-groups. */
bool is_between_groups(const struct alarm *race, const struct group_sample *sample);
