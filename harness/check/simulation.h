/* One run of a test on Oclgrind, in a process of its own and for a limited time. For workers only. */
#pragma once

#include "harness/check/alarms.h"
#include "harness/check/chain.h"
#include "harness/check/group_sample.h"
#include "harness/process/apart.h"

/* Bounds and barriers are always watched. */
enum { WATCH_RACES = 1, WATCH_UNSET = 2 };

#define FENCE_MARK (UINT64_C(1) << 46) /* the address that stands for a global fence in a trace */

/* The latest build, which serves again if it can. Starts with `chain` alone. */
struct simulator {
    struct chain *chain;
    struct ocl *ocl;
    struct ocl_program *built;
    char *text, *build_log;
    unsigned watch;
};

struct simulation_order {
    size_t place;
    const struct group_sample *sample;
    unsigned watch;
    const char *text;  /* in place of the program's, or NULL */
    int byte;          /* what the calls of clgauge_fill in that text write */
    size_t most_bytes; /* if not 0, longer buffers are cut to this */
    bool all_fences;   /* every barrier orders both local and global memory */
    /* If not 0, this argument less one is a null pointer. The alarms then list every access to it, in order.
     */
    size_t traced;
    double cpu_seconds;
};

struct simulation {
    enum ending ending;
    struct error trouble; /* why it did not come to its end, in words */
    bool has_begun;       /* the kernel was launched */
    double seconds;       /* of CPU time, in the kernel */
    uint64_t digest;      /* of the outputs */
    struct alarms alarms;
    size_t first_buffer; /* the number that Oclgrind gave the first buffer among the arguments */
};

/* The caller frees `alarms`. */
struct simulation simulate(struct simulator *simulator, struct simulation_order order);
/* The kernel's reqd_work_group_size, or zeros. */
void simulator_required_group(struct simulator *simulator, const char *kernel, size_t size[3]);
void simulator_close(struct simulator *simulator);

/* The argument that a global address is in or nearest to, or NO_ARGUMENT; and the offset into it. */
size_t simulation_argument(const struct simulation *simulation, const struct case_test *test,
                           uint64_t address, int64_t *offset);
