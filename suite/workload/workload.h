/* A workload: a whole algorithm with its kernels, its problems, its bound and its host model. */
#pragma once

#include "harness/base/flags.h"
#include "suite/workload/judgement.h"
#include "suite/workload/model.h"

/* One run of a problem on the device. */
struct problem_run {
    const struct problem *problem;
    const struct workload *workload;
    struct ocl_kernel *kernel; /* the variant's */
    size_t compute_units;
    struct launcher *launcher;
};

/* Work for a kernel that takes `first` and `end` before its other arguments: see common.cl. */
struct steps {
    size_t count;
    size_t operations; /* in one step, roughly and at most: it sizes the first launch */
    /* 0: a step is a work-group. Otherwise so many work-items, as one group, take the steps in turn. */
    size_t items;
    bool singly; /* a launch a step, where the result could depend on how the steps are cut */
};

/* Takes all steps, in launches that are sized by the time of those before. An array of the problem is a
 * SHARED_ARGUMENT. */
void launch_steps(struct problem_run *run, struct steps steps, const struct launch_argument *arguments,
                  size_t argument_count);

/* What is wrong on purpose with a variant. */
struct flaw {
    enum cause cause;
    const char *words;
    const char *control; /* a variant without the flaw; NULL if a host model shows it */
};

struct workload {
    const char *name; /* of its tests, and of its file in kernels/workload */
    unsigned types;   /* TYPE_BIT */
    const struct variant *variants;
    size_t variant_count;
    unsigned liberties;   /* the MODEL_ bits that can change its result */
    unsigned idle_flags;  /* those that its kernels give nothing to act on: a quick run leaves them out */
    double build_seconds; /* rough, for one flag set */

    /* Fills in the problem that has this variant, type, number and seed: exact ones first. False past the
     * last. */
    bool (*make_problem)(struct problem *problem);
    void (*launch)(struct problem_run *run);
    void (*judge)(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement);
    /* Runs the algorithm on the host. Only a problem that depends on scheduling may look at `observed`. */
    void (*model)(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer);
    /* The rest may be NULL. `annotate` adds to the record, once all problems are judged. */
    void (*annotate)(const struct variant *variant, const struct device *device, struct judgement *judgement);
    /* Why the device cannot run it; NULL if it can. */
    const char *(*refusal)(const struct variant *variant, enum type type, const struct device *device);
    const struct flaw *(*flaw)(const struct variant *variant, enum type type);
};

/* The models' results for one problem, which the flag sets share. Starts as {0}. */
struct model_results {
    bool ready;
    uint64_t digests[MODEL_COUNT];
    struct launch_results plain; /* no liberty taken, and sums in index order */
};

/* What the host computes under a model, for the caller to free. */
struct launch_results run_model(const struct problem_run *run, unsigned model,
                                const struct launch_results *observed);
/* Adds one problem to the evidence for `explain`. A cell's runs are those of the problem that agreed least.
 */
void add_model_evidence(const struct problem_run *run, const struct launch_outcome *outcome,
                        struct model_results *models, struct workload_details *figures);
/* Tells the recorder of `clgauge repro` which element of the first failed problem shows the fault. */
void record_wrong_element(const struct problem_run *run, const struct launch_outcome *outcome,
                          const struct judgement *judgement);

void workload_register(const struct workload *workload);

#define REGISTER_WORKLOAD(workload)                                                                          \
    __attribute__((constructor)) static void register_##workload(void) {                                     \
        workload_register(&(workload));                                                                      \
    }

/* NULL if `test` is no workload's. */
const struct workload *workload_of_test(const char *test, enum type *type);
const struct variant *workload_variant(const struct workload *workload, enum type type, const char *name);
