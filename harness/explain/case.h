/* `explain` on a case file. */
#pragma once

#include "harness/check/plan.h"
#include "harness/explain/engine.h"

struct case_target {
    const struct user_case *user_case; /* as the devices of the target's subjects compile it */
    char *defining;                    /* the macros of the flag set, which every experiment keeps */
    const struct device *oracle;       /* NULL if there is none */
    struct plan oracle_plan;
};

/* False if it needs an oracle and there is none, or its header does not fit what a device compiles. */
bool explain_case(struct explainer *explainer, struct user_case *user_case, const char *flags,
                  struct error *error);
/* The greatest `differing`, `not_finite`, `max_ulp` and `normwise` among a record's outputs. */
struct output_figures worst_of_outputs(const struct record *record);
