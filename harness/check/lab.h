/* The experiments of `explain` on one case file. Each is run when first asked for, and once. */
#pragma once

#include "harness/check/plan.h"
#include "harness/explain/explainer.h"

/* One test's run on one device under one flag set. It belongs to the lab. */
struct sample {
    json_t *record;        /* NULL if there is no such run */
    const char *directory; /* of its outputs, if they were kept */
};

enum {
    RUN_KEPT = 1,   /* keep the outputs */
    RUN_STRICT = 2, /* without the file's own relaxing options */
};

struct lab {
    struct inquiry *inquiry;
    const struct user_case *user_case;
    const char *base;            /* the flag set that is being explained */
    char *defining;              /* its macros, which every experiment keeps */
    const struct device *oracle; /* NULL if there is none */
    struct plan oracle_plan;
    json_t *samples;
    bool *sound; /* by test: it ran to its end on every selected device, and may share a job */
};

/* Runs the oracle, and the base set on every selected device. */
void lab_open(struct lab *lab, struct inquiry *inquiry, const struct user_case *user_case, const char *base);
void lab_close(struct lab *lab);
struct sample lab_base(struct lab *lab, size_t place, const struct device *device);
struct sample lab_run(struct lab *lab, size_t place, const struct device *device, const char *flags,
                      unsigned how);
/* Runs what is missing of these, side by side. */
void lab_prepare(struct lab *lab, size_t place, const struct device *device, const struct strings *flag_sets,
                 unsigned how);
/* The plain CPU result: the oracle's device in the kernel's own types, every operation rounded as written,
 * with `extra` flags. */
struct sample lab_plain(struct lab *lab, size_t place, const char *extra);
/* The same on a device of another vendor's driver than `device`. */
struct sample lab_witness(struct lab *lab, size_t place, const struct device *device);
/* A witness that gives the expected values, if any does: several drivers can share a fault. */
struct sample lab_defender(struct lab *lab, size_t place, const struct device *device);

bool sample_is(struct sample sample, enum verdict verdict);
/* Whether the kernel ran to its end. */
bool sample_ran(struct sample sample);
/* Whether it ran, and broke no limit, not even one that its flags excuse. */
bool sample_holds(struct sample sample);
/* The faults that the guards found, as causes. */
unsigned sample_faults(struct sample sample);
bool samples_agree(struct sample a, struct sample b);
/* The greatest value of a field among the outputs; 0 if none has it. */
double sample_most(struct sample sample, const char *key);
