#include "harness/plan/quirks.h"

#include <string.h>

/* Part of the name of the platform that has each quirk. */
static const char *const platforms[] = {
    /* It compiles a kernel again at the first launch with each work-group size, so quick depth tries few. */
    [QUIRK_COMPILES_EACH_GROUP_SIZE] = "Portable Computing Language",
    /* A launch takes as long as all branches of the kernel together, so packing functions into one is slower.
     */
    [QUIRK_LAUNCH_COSTS_WHOLE_KERNEL] = "rusticl",
    /* It is the driver that `make run` installs, so by default two machines get their references from the
       same. */
    [QUIRK_PREFERRED_ORACLE] = "Portable Computing Language",
};

bool device_has_quirk(const struct device *device, enum quirk quirk) {
    return strstr(device->platform, platforms[quirk]) != NULL;
}
