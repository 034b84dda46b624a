/* The OpenCL drivers that this process's libOpenCL would offer, listed without loading any. */
#pragma once

#include "harness/base/text.h"

struct driver {
    char *source;  /* the .icd file or the variable that names it */
    char *library; /* NULL if the source cannot be read */
    char *problem; /* then: why */
};

struct drivers {
    struct driver *items;
    size_t count;
};

struct drivers drivers_list(void);
void drivers_free(struct drivers *drivers);
/* Makes `directory` a vendors directory that holds this driver alone. Both loaders take one. */
bool driver_isolate(const struct driver *driver, const char *directory, struct error *error);
/* From here on this process and its children see only the first driver with `part` in its library's name. */
bool drivers_keep_only(const char *part, const char *scratch, struct error *error);
