/* Tests that are a row, a kernel, and answers that the host knows exactly.
 *
 * The rows of one .cl file are an exact_file. Their cells share a program if they have the same type, width,
 * flags and `defines`. It consists of prelude.cl, the macros below, `common` and the file.
 *
 *   HAS(name)   1 for the rows that the program is for: each kernel stands in `#if HAS(its name)`
 *   T, TN, N    of a `typed` file: float, float4 and 4; T_FLOATING is 1 or 0, and T_BITS is 32 */
#pragma once

#include "harness/base/memory.h"
#include "harness/base/operation.h"
#include "harness/inputs/random.h"
#include "harness/launch/launch.h"

/* The description. */

#define EVERY_TYPE ((1U << TYPE_COUNT) - 1)

struct exact_variant {
    const char *name;
    size_t items[3];     /* for exact_choose_group. A first of 0 stands for the largest group */
    const char *defines; /* source that it needs before the file */
    const char *needs;   /* as a row's */
    int parameter;
};

/* Quick depth takes the first `quick`, and for each row one of the next `turns`. Where a launch compiles
 * nothing, it takes all that can share a program with the first `quick`. */
struct exact_variants {
    const struct exact_variant *items;
    size_t count, quick, turns;
};

struct exact_cell;

/* The tests FAMILY/NAME/TYPE. Rows may share a name if their types or widths differ. */
struct exact_test {
    const char *name;
    const char *kernel; /* the name of its kernel, and for HAS; NULL if that is `name` */
    unsigned types;     /* TYPE_BIT */
    unsigned quick;     /* those in the sample of quick depth, which runs others only if they are named */
    bool unoptimised;   /* quick depth tries -cl-opt-disable too */
    unsigned widths;    /* WIDTH; 0 means scalars */
    const char *needs;  /* extensions and features, with blanks between; a|b is either */
    const struct exact_variants *variants; /* NULL: one without a name */
    void (*run)(struct exact_cell *cell);  /* launches and judges */
    const void *data;                      /* for `run` */
};

struct exact_file {
    const char *family;
    int rank;                  /* files are listed and run in rising rank */
    const char *path, *common; /* in kernels/; the second may be NULL */
    const struct exact_test *tests;
    size_t count;
    bool typed;       /* a program for each type and width */
    int c_version;    /* 200 if it needs more than OpenCL C 1.2: it is built as the device's newest */
    unsigned bearing; /* the flags that standard depth tries beside -cl-opt-disable */
    /* These may be NULL. The first adds source before `common`. The second says why the device cannot
     * build the program of this cell, where only the driver can tell; NULL if it can. */
    void (*add_source)(struct text *source, const struct exact_cell *first);
    const char *(*refusal)(const struct exact_cell *first);
};

void exact_file_register(const struct exact_file *file);

#define REGISTER_EXACT_FILE(file)                                                                            \
    __attribute__((constructor)) static void register_##file(void) {                                         \
        exact_file_register(&(file));                                                                        \
    }

/* NULL if there is none. */
const struct exact_file *exact_file_at(const char *path);

/* One cell, as `run` sees it. It passes unless `run` finds a failure, sets `skip`, or makes the
 * record's verdict VERDICT_MEASURED. */

struct exact_cell {
    struct task *task;
    const struct exact_test *test;
    const struct exact_variant *variant;
    enum type type;
    int width;
    unsigned flags; /* in force */
    struct ocl_program *program;
    struct ocl_kernel *kernel; /* the row's */
    struct launcher *launcher; /* for the `sequence` of the launch under way */
    struct random random;      /* follows from the seed and the row's name */

    const char *skip;
    struct record record;
    uint64_t digest, stimulus;
};

/* What an output must hold. All NaNs are alike. */
struct exact_answer {
    size_t argument;
    const void *want;  /* of the type that the argument is read back as */
    const bool *loose; /* if not NULL: the values that may be anything */
    bool any_zero;     /* the sign of a zero does not count */
    /* Names a value, such as "work-item 3 of group 0", for the caller to free. NULL: "out[3]". */
    char *(*where)(const void *context, size_t index);
    const void *context;
};

/* Launches, and compares one output. A failure, even a hang, then has a reproducer. */
void exact_check(struct exact_cell *cell, const struct launch_description *description,
                 struct exact_answer answer);

/* The same in parts, for several outputs, or an answer that depends on what the device chose. What the
 * guards find fails the cell. The caller frees the outcome. */
struct launch_outcome exact_launch(struct exact_cell *cell, const struct launch_description *description);
void exact_compare(struct exact_cell *cell, const struct launch_description *description,
                   const struct launch_outcome *outcome, struct exact_answer answer);
/* A failure that is no single wrong value. Takes over the three strings. */
void exact_fail(struct exact_cell *cell, char *got, char *want, char *where);

/* Sets the dimensions and local size of `range` from the variant, and returns the work-items of a group, at
 * most `most`. If the kernel cannot have that size, it skips the cell and returns 0. */
size_t exact_choose_group(struct exact_cell *cell, size_t most, struct ocl_range *range);
/* The range with so many groups. Dimensions that it lacks count toward the first. */
struct ocl_range range_of_groups(struct ocl_range range, const size_t groups[3]);
