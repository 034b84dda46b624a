/* An explainer finds out by experiment why the results of one kind of target differ. Each registers itself.
 */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/process/session.h"
#include "harness/record/results.h"

/* One `clgauge explain`. */
struct inquiry {
    struct session *session; /* explain on its selected devices; any other may serve for comparison */
    const struct request *request;
    struct strings flag_sets; /* the sets to start from: the user's, or the empty one */
    const char *oracle;       /* selects the device of a case file's oracle; NULL for the default */
    struct table_style style;
    struct results results;
    bool interrupted;
};

struct trials;

struct explainer {
    int rank; /* of those that claim a target, the lowest takes it */
    /* A target is the name of a test of the suite, or else an operand as the user typed it. */
    bool (*claims)(const char *target, bool is_test);
    /* Runs its experiments, and reports on each selected device. False if it could not do its job. */
    bool (*explain)(struct inquiry *inquiry, const char *target, struct error *error);
    /* In its place for a test of the suite: see trials_for_each. */
    void (*examine)(struct trials *trials);
};

void explainer_register(const struct explainer *explainer);
/* NULL if none claims it. */
const struct explainer *explainer_for(const char *target, bool is_test);

#define REGISTER_EXPLAINER(explainer)                                                                        \
    __attribute__((constructor)) static void register_##explainer(void) {                                    \
        explainer_register(&(explainer));                                                                    \
    }

/* Runs an experiment, and returns its records as a new array. Sets `interrupted` if it was cut short. */
json_t *inquiry_run(struct inquiry *inquiry, const struct plan *plan);
/* Prints the heading of a report: the test, variant, flags and device of `record`. */
void inquiry_heading(const struct inquiry *inquiry, const json_t *record);
/* Adds the explanation to `record`, and a copy of that to the results. Prints nothing. */
void inquiry_keep(struct inquiry *inquiry, json_t *record, const struct explanation *explanation);
/* The heading, the explanation, and inquiry_keep. */
void inquiry_report(struct inquiry *inquiry, json_t *record, const struct explanation *explanation);
