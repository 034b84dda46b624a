/* Families of tests. The suite registers them, so that the harness knows no test by name. */
#pragma once

#include "harness/plan/plan.h"
#include "harness/plan/request.h"
#include "harness/record/device.h"

struct family {
    int rank; /* families are listed and run in rising rank */
    /* Adds the name of every test. */
    void (*list)(struct strings *names);
    /* Adds jobs for the tests that request_selects. What the device cannot run becomes skipped cells. */
    void (*plan)(const struct request *request, const struct device *device, struct plan *plan);
};

void family_register(const struct family *family);

#define REGISTER_FAMILY(family)                                                                              \
    __attribute__((constructor)) static void register_##family(void) {                                       \
        family_register(&(family));                                                                          \
    }

/* The names that the request selects. False, with the nearest name, if a pattern matches nothing. */
bool families_list(const struct request *request, struct strings *names, struct error *error);
void families_plan(const struct request *request, const struct device *device, struct plan *plan);
