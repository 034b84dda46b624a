/* The experiments, and what they share. experiments.c has their order, and who gets which. */
#pragma once

#include "harness/explain/dial_search.h"
#include "harness/explain/engine.h"
#include "harness/explain/switches.h"

/* Each of these takes NULL for a run that was not made. */
bool has_result(const struct record *record);
/* It ran, and broke no limit, not even one that its flags excuse. */
bool meets_limits(const struct record *record);
bool have_same_bits(const struct record *a, const struct record *b);
/* A run that passes where the subject fails is right, whatever the estimate says. */
bool is_right(struct subject *subject, const struct rerun *run);

/* "41 us", "1.2 s". The caller frees it. */
char *duration_words(uint64_t nanoseconds);
/* Gives the record's worst case, if that has arguments: "For X it gives GOT, BEFORE_WANT WANT." */
void say_worst(struct subject *subject, const char *before_want);

/* settings.c */

/* What a search of the settings looks for. */
struct settings_goal {
    const char *words; /* "correctly rounded results" */
    bool (*is_met)(struct subject *subject, const struct record *changed);
    unsigned excluded; /* switches that are not worth a run */
};

struct settings_found {
    unsigned cure;              /* the fewest switches that meet the goal; 0 if none do */
    const struct record *cured; /* the run under them */
    unsigned effective;         /* the switches that change the result, at least once the relaxing flags go */
};

/* Tries each switch alone, and then the effective ones together, fewest first. Says what it finds. */
struct settings_found search_settings(struct subject *subject, struct settings_goal goal);
/* The fewest of the candidates that meet the goal, without a word; 0 if none do. */
unsigned fewest_switches(struct subject *subject, struct settings_goal goal, unsigned candidates);
void seek_end_of_failure(struct subject *subject);
void time_flag_sets(struct subject *subject);

/* suite.c */
void measure_builtin(struct subject *subject);
void detect_flushing(struct subject *subject);
void vary_observation(struct subject *subject);

/* case.c */
/* The greatest `differing`, `not_finite`, `max_ulp` and `normwise` among a record's outputs. */
struct output_figures worst_of_outputs(const struct record *record);
void read_sanitizer(struct subject *subject);
void read_outputs(struct subject *subject);
/* The plain CPU result: the oracle's device in the kernel's own types, with every operation rounded as
 * written, and with `extra` flags. NULL unless it ran soundly. */
const struct rerun *plain_run(struct subject *subject, const char *extra);
void start_rounding_runs(struct subject *subject);
void seek_plain_result(struct subject *subject);

/* rounding.c */
void weigh_rounding(struct subject *subject);
/* For a subject with an estimate: whether another run is free of the error that it shows. */
bool is_rid_of_error(struct subject *subject, const struct rerun *other);

/* cure.c */
/* The search of the dials, on the oracle's device. NULL unless it ran. */
const struct rerun *dialled_run(struct subject *subject, enum dial_goal goal);
/* Calls of built-in functions, as indices of nodes. The caller frees `nodes`. */
struct calls {
    uint32_t *nodes;
    size_t count;
};
/* Those without an accuracy limit, or else the other inexact ones that could run in double. */
struct calls inexact_calls(const struct subject *subject, bool unbounded);
/* The subject's run with these calls in their careful form; NULL if there are none, or it gave no result. */
const struct rerun *careful_run(struct subject *subject, struct calls calls, unsigned switches);
/* "Call sin in place of native_sin", for a fix. The caller frees it. */
char *careful_advice(const struct tree *tree, struct calls calls);
void seek_cure(struct subject *subject);

/* group_sizes.c */
void vary_group_size(struct subject *subject);

/* traces.c */
void compare_traces(struct subject *subject);

/* places.c */
/* Takes over `what`. */
void add_location(struct subject *subject, const struct node *node, char *what);
void locate_by_reading(struct subject *subject);
void quote_lines(struct subject *subject);

/* The suite may add an experiment of its own. It gets every subject that is no user's, before the others. */
void suite_experiment_register(void (*run)(struct subject *subject));

#define REGISTER_EXPERIMENT(run)                                                                             \
    __attribute__((constructor)) static void register_##run(void) {                                          \
        suite_experiment_register(run);                                                                      \
    }
