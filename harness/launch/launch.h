/* Runs a kernel, or a sequence of kernels, and says what it gave and what it did to memory.
 *
 * Every buffer lies between two guard zones. The zones, and the values that the kernel has yet to write, are
 * filled with poison, and the kernel runs once with each poison. A changed zone is a write outside the
 * buffer. A value that holds its poison every time was never written. Results that follow the poison of one
 * buffer's zones rest on a read outside it. Results that change under the same poison vary by chance. */
#pragma once

#include "harness/launch/poison.h"
#include "harness/process/printed.h"
#include "harness/process/task.h"
#include "harness/record/cause.h"

/* The description. */

/* A new kind gets a row in the table of argument.c. */
enum launch_kind {
    LAUNCH_BUFFER,
    LAUNCH_VALUE,
    LAUNCH_LOCAL,
    LAUNCH_IMAGE, /* it has no guard zones. See image_argument */
    LAUNCH_SAMPLER,
    LAUNCH_SHARED, /* the description's argument number `shared` again, or with `offset` a sub-buffer of it */
};

enum launch_use {
    USE_INPUT,     /* set anew for every run, and not read back */
    USE_READ_ONLY, /* an input that the kernel leaves alone: it is set once */
    USE_SCRATCH,   /* read back, but it may differ from run to run */
    USE_OUTPUT,
};

struct launch_argument {
    enum launch_kind kind;
    enum launch_use use;
    const char *name; /* for messages */
    enum type type;
    size_t count;       /* of scalars, at least 1. On the host a vector of 3 has no fourth lane */
    int width;          /* of its vectors; 0 means 1 */
    const void *values; /* NULL if the kernel must write them all */
    const bool *unset;  /* with `values`, if not NULL: those that the kernel must write all the same */
    /* The kernel may leave some of those unwritten. They read back as zeros. It costs two more runs. */
    bool partial;
    /* Of structs: the first says what `type` and `width` are, and the second is for reading back. */
    const struct layout *layout, *result_layout;
    /* Of a matrix, or 0. The rest of each row is guarded like the zones, and reads back as zeros. */
    size_t columns, stride;
    /* If `result_width` is not 0, the bytes are read back as vectors of this other type. */
    enum type result_type;
    int result_width;
    size_t shared, offset; /* bytes, a multiple of the device's buffer_alignment */
    struct image image;
    struct image_sampler sampler;
};

#define VALUE_ARGUMENT(of_type, pointer)                                                                     \
    ((struct launch_argument){.kind = LAUNCH_VALUE, .type = (of_type), .count = 1, .values = (pointer)})
#define LOCAL_ARGUMENT(of_type, how_many)                                                                    \
    ((struct launch_argument){.kind = LAUNCH_LOCAL, .type = (of_type), .count = (how_many)})
#define SHARED_ARGUMENT(number) ((struct launch_argument){.kind = LAUNCH_SHARED, .shared = (number)})
#define SAMPLER_ARGUMENT(which) ((struct launch_argument){.kind = LAUNCH_SAMPLER, .sampler = (which)})
/* An input with these values, or without them an output. Ask ocl_image_refusal first. */
struct launch_argument image_argument(const char *name, struct image image, const void *values);

/* One call of a kernel. */
struct kernel_call {
    struct ocl_kernel *kernel;
    struct ocl_range range;
    const struct launch_argument *arguments;
    size_t argument_count;
};

struct launch_description {
    struct kernel_call call;
    /* If not NULL, it makes the calls of one run with launcher_call, in place of `call`. Their buffers are
     * the arguments of `call`. */
    void (*sequence)(void *context);
    void *context;
    enum printing prints; /* if it does, the text is an output */
};

/* How hard to look. Each poison and each repeat costs a run; a suspicion costs more. */
struct launch_effort {
    enum poison poisons[POISON_COUNT]; /* the first gives the results, and is not POISON_LOW */
    size_t poison_count;
    int repeats;   /* further runs under the first poison, which look for variation */
    bool may_vary; /* variation is expected: no run is spent on proving it, and it ends nothing */
    /* Look for reads of unset local memory. It costs three more runs, and a kernel before each launch. */
    bool poison_local;
};

#define EVERY_POISON ((struct launch_effort){{POISON_NAN, POISON_HUGE, POISON_LOW}, .poison_count = 3})
/* One run. It finds writes outside and unwritten values, but no reads outside. */
#define ONE_POISON(poison) ((struct launch_effort){{poison}, .poison_count = 1})

/* The outcome. */

#define NO_ARGUMENT SIZE_MAX

struct launch_fault {
    char *words;      /* NULL if there is no fault */
    enum cause cause; /* one of MEMORY_FAULTS, or CAUSE_UNINITIALIZED for local memory */
    size_t argument;  /* NO_ARGUMENT if no single one is to blame */
    int64_t index;    /* of the scalar that was written outside, or of the first unwritten one */
    uint64_t written; /* of a write outside: the bits that were found there */
};

struct launch_results {
    struct array *arrays; /* by argument; without values unless it is read back */
    size_t count;
    uint64_t digest; /* of the outputs, and of the printed text in any order that it may have */
    char *printed;   /* NULL unless the description `prints` */
};

struct launch_outcome {
    struct launch_results first;
    struct launch_results *others; /* those of the effort's runs whose outputs differ from the first's */
    size_t other_count;
    int runs;                  /* of the effort, that were made */
    struct launch_fault fault; /* the first that was found: others mostly follow from it */
    bool varies;               /* from run to run, whatever the poison */
    bool **untouched;          /* by argument, and for a partial one by value; NULL if none is partial */
    uint64_t kernel_ns;        /* of the fastest run */
};

/* Once task_failed, the outcome has its arrays, but no meaning. */
struct launch_outcome launch_examine(struct task *task, const struct launch_description *description,
                                     struct launch_effort effort);
void launch_results_free(struct launch_results *results);
void launch_outcome_free(struct launch_outcome *outcome);

/* The same in parts, for a sequence, or to keep the buffers for another kernel or range. The launcher borrows
 * the description, in which only the arguments must stay as they are. */
struct launcher;
struct launcher *launcher_new(struct task *task, const struct launch_description *description);
struct launch_outcome launcher_examine(struct launcher *launcher, struct launch_effort effort);
void launcher_free(struct launcher *launcher);

/* For a sequence. The call's arguments are values, local memory or shared. Returns the kernel's time. */
uint64_t launcher_call(struct launcher *launcher, const struct kernel_call *call);
