/* The one engine of `explain`. An experiment runs a cell again with one thing changed, and adds what it sees
 * to that cell's evidence. The cells of the suite and of case files differ only in how they are planned. */
#pragma once

#include "harness/check/plan.h"
#include "harness/explain/estimate.h"
#include "harness/explain/evidence.h"

/* One `clgauge explain`. */
struct explainer {
    struct session *session; /* it explains on the selected devices; others may serve for comparison */
    const char *oracle;      /* selects the device of a case file's oracle; NULL for the default */
    struct results results;
    bool interrupted;
};

enum launch_form { FORM_AS_WRITTEN, FORM_IN_DOUBLE, FORM_NOISY, FORM_WITH_DIALS, FORM_TRACED };

/* How a run differs from the subject's own, which is {0}. */
struct launch_change {
    const struct device *device;
    unsigned switches;
    const char *flags;           /* a whole other flag set, in place of switches */
    bool again;                  /* nothing: the same run once more */
    const struct strings *input; /* for a search: these operands alone */
    /* For a case file. */
    bool strict; /* without the file's own relaxing options; switches imply it */
    enum launch_form form;
    const char *source; /* as written: an edited text, in place of the file's */
    size_t group;       /* as written: its local size in the first dimension, in place of the test's */
    int nudge;          /* in double: a seed by which the inputs move by about one rounding */
    int goal;           /* with dials: an enum dial_goal */
    double centre;      /* traced: see TRACE_JOB */
};

struct rerun {
    const struct subject *subject; /* the first that asked for it */
    struct launch_change change;   /* with its device and flags filled in */
    bool is_done;
    const struct job *job; /* while it runs, if it takes more than the cell's key to tell its record */
    struct record *record; /* NULL unless it has run */
    char *outputs;         /* the directory in which a case's outputs were kept */
};

/* One cell that is being explained. */
struct subject {
    struct target *target;
    const struct device *device;
    struct cell cell;
    size_t place;          /* of its test in a case file */
    struct record *record; /* of its own run */
    struct evidence evidence;
    bool is_waiting;             /* see rerun */
    unsigned effective_switches; /* those that change its result */
    /* For a case file. */
    unsigned strict_switches; /* those that bring it nearest to the arithmetic of its source */
    unsigned plain_switches;  /* the fewest that give the plain CPU result */
    struct estimate estimate;
    const struct rerun *witness; /* a run without its error, a right one if there is any; or NULL */
};

struct case_target {
    const struct user_case *user_case; /* as the devices of the target's subjects compile it */
    const struct strings *files;       /* all that it reads */
    char *defining;                    /* the macros of the flag set, which every experiment keeps */
    const struct device *oracle;       /* NULL if there is none */
    struct plan oracle_plan;
};

/* A test of the suite or a case file, under one flag set. */
struct target {
    struct explainer *explainer;
    const char *flags;
    const char *switchable; /* the same with a case file's own relaxing options, which are switched too */
    enum type type;
    /* Adds the jobs for these runs. */
    void (*plan)(struct target *target, struct rerun **runs, size_t count, struct plan *plan);
    struct case_target *file; /* NULL for the suite */
    struct subject *subjects;
    size_t subject_count;
    struct rerun **runs;
    size_t run_count;
};

/* The subject's run under a change; never NULL. Each is made once, and serves every subject that asks for it.
 *
 * One that has not been made yet comes back without a record, and the subject `is_waiting`. The engine then
 * drops what the experiment has found, makes together all the runs that any subject waits for, and calls the
 * experiment again. So an experiment reads as straight-line code, and the runs share their builds.
 *
 * A failing search that passes under the change may only have gone elsewhere. If the input at which it failed
 * fails there too, the run of that input comes back. */
const struct rerun *rerun(struct subject *subject, struct launch_change change);
/* The same for only its record; NULL also if it was skipped. */
const struct record *record_under(struct subject *subject, struct launch_change change);

/* The case of a subject that has one, and its test there; NULL for a file without tests. */
static inline const struct program *program_of(const struct subject *subject) {
    return &subject->target->file->user_case->program;
}

static inline const struct case_test *test_of(const struct subject *subject) {
    const struct case_file *file = &program_of(subject)->file;
    return subject->place < file->test_count ? &file->tests[subject->place] : NULL;
}

/* For changes whose device and flags are filled in. */
bool changes_equal(const struct launch_change *a, const struct launch_change *b);

struct experiment {
    void (*run)(struct subject *subject);
    struct evidence_test wanted; /* for the subjects whose evidence so far passes this */
};

/* Ends with {0}. */
extern const struct experiment experiments[];

/* Copies the cell. */
void target_add_subject(struct target *target, const struct device *device, struct cell cell, size_t place);
/* Runs the experiments, adds each subject's record with its explanation to the results, and frees the
 * subjects and their runs. */
void target_explain(struct target *target);

void explain_test(struct explainer *explainer, const char *test, const char *flags);
/* False if it needs an oracle and there is none, or its header does not fit what a device compiles. */
bool explain_case(struct explainer *explainer, struct user_case *user_case, const char *flags,
                  struct error *error);
