/* One problem of a workload: its arrays, and what the oracle knows of its answer. */
#pragma once

#include "harness/launch/launch.h"
#include "harness/plan/request.h"
#include "harness/record/device.h"

/* The kernels' geometry. It is the same on every device, so that their results can be compared. */
enum { TILE = 8, GROUP = TILE * TILE, SHARE = 256, BLOCK = GROUP * SHARE, STRETCH = 1 << 18 };
enum { MOST_ARRAYS = 6 };

/* One row of a workload's table. A cell solves each problem of its variant. */
struct variant {
    const char *name, *kernel;
    size_t size[3]; /* each workload gives these, and `parameter`, their meaning */
    double parameter;
    unsigned types;   /* TYPE_BIT of those that it is for; 0 for all of the workload's */
    enum depth depth; /* the least that runs it */
    double seconds;   /* rough time of a cell on one core, compiling aside */
    bool large;       /* too much for a simulator */
    bool gpu_only;
    bool cooperates; /* its work-items share data, so a race in it could pass on some devices */
    /* There it takes so long that it runs without flags only, unless the user names flag sets. */
    bool slow_on_cpu, slow_on_gpu, slow_for_quick;
    bool slow_unoptimised; /* likewise, a GPU leaves out the sets with -cl-opt-disable */
};

#define TYPE_BIT(type) (1U << (type))

struct problem {
    const struct variant *variant;
    enum type type;
    size_t number; /* among the variant's problems */
    uint64_t seed;
    char label[96];                             /* "the sum of 10 ones" */
    struct launch_argument arrays[MOST_ARRAYS]; /* it owns their values */
    size_t array_count;
    size_t size, from;
    bool exact;           /* no order of evaluation rounds anything: there is one right answer */
    bool order_dependent; /* the result may depend on scheduling */
    bool one_poison;      /* too long to run twice, and any poison shows in its output */
    double condition;     /* 0 where it is not reported */
    /* By output element: the oracle's answer, and the sum of the magnitudes of its terms. */
    real *want, *magnitude;
    uint8_t *truth; /* in their place, where the answers are yes or no */
};

enum data {
    DATA_ONES,
    DATA_WHOLE,    /* 1 to 3 of either sign; thinned with zeros where their sum could leave the exact range */
    DATA_POSITIVE, /* uniform in [0, 1) */
    DATA_SIGNED,   /* uniform in [-1, 1) */
};

extern const char *const data_names[4];

/* Adds an array that starts poisoned. */
struct launch_argument *problem_add(struct problem *problem, const char *name, enum launch_use use,
                                    enum type type, size_t count);
/* Gives it values, zeros at first, and returns them. */
void *array_zeroed(struct launch_argument *array);
/* Gives it seeded values, and returns them. Padding stays zero. */
void *array_filled(struct launch_argument *array, enum data data, uint64_t seed);
size_t array_bytes(const struct launch_argument *array);
/* Makes room for `count` of `want` and `magnitude`. */
void problem_expect(struct problem *problem, size_t count);
/* Why its arrays do not fit the device; NULL if they do. */
const char *problem_refusal(const struct problem *problem, const struct device *device);
void problem_free(struct problem *problem);

/* Of the outputs of a run, on the device or in a model. */
uint64_t answer_digest(const struct problem *problem, const struct launch_results *answer, uint64_t seed);

static inline size_t pieces_of(size_t count, size_t piece) {
    return (count + piece - 1) / piece;
}

/* For arrays of F32 or F64. */
static inline double float_at(enum type type, const void *array, size_t index) {
    return type == F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

static inline void set_float_at(enum type type, void *array, size_t index, double value) {
    if (type == F32)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}
