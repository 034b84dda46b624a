/* What is known about a driver by its name alone, because no query tells it. A quirk may change how work is
 * arranged, and never a verdict. */
#pragma once

#include "harness/record/device.h"

enum quirk {
    QUIRK_COMPILES_EACH_GROUP_SIZE,
    QUIRK_LAUNCH_COSTS_WHOLE_KERNEL,
    QUIRK_PREFERRED_ORACLE,
};

bool device_has_quirk(const struct device *device, enum quirk quirk);
