/* What is known about a driver by its name alone, because no query tells it. A quirk may change how work is
 * arranged, and never a verdict. */
#pragma once

#include "harness/record/device.h"

enum quirk {
    QUIRK_COMPILES_EACH_GROUP_SIZE,
    QUIRK_COMPILES_KERNELS_THRICE,
    QUIRK_LAUNCH_COSTS_WHOLE_KERNEL,
    QUIRK_PREFERRED_ORACLE,
};

bool device_has_quirk(const struct device *device, enum quirk quirk);
/* NAME=value for each environment variable that is set and can change the results of this device's driver.
 * Paths and the values of macros read "...". The caller owns the list. */
struct strings *driver_environment(const struct device *device);
