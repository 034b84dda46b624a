/* Runs generated kernels on devices, and holds their outputs against the interpreter's. */
#pragma once

#include "harness/fuzz/kernel.h"
#include "harness/process/session.h"

/* Its cells are fuzz/NUMBER/KIND under one flag set, and share a program. */
#define FUZZ_JOB "fuzz"

/* The kernel of such a cell. The caller frees it. */
struct fuzz_kernel *kernel_of_test(uint64_t seed, const char *test, const char *flags);
/* Of its text, its launch and its inputs. */
uint64_t kernel_hash(const struct fuzz_kernel *kernel);

/* One kernel, in a program of its own. */
struct fuzz_trial {
    const struct fuzz_kernel *kernel;
    const struct record *cell; /* for its device and flag set */
    /* For the caller to free; a skip if it did not run. In `worst`, `result` is the variable that is wrong,
     * and `index` the element. */
    struct record outcome;
};

void run_trials(struct session *session, struct fuzz_trial *trials, size_t count);
