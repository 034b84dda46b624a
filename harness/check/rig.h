/* One test's kernel and buffers on a device, to be launched again and again from the same inputs. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"
#include "harness/launch/guard.h"

struct slot {
    const struct argument *argument;
    struct shape in, out; /* as this kernel has them: the oracle's are wider than the header's */
    struct array input;   /* without values for an output, local memory or a null pointer */
    bool is_local;
    struct guarded guarded;
};

struct rig {
    struct task *task;
    const struct case_test *test;
    struct ocl_kernel *kernel;
    struct slot *slots; /* by argument */
};

#define NO_ARGUMENT SIZE_MAX

/* What the zones and the unset outputs get. One argument's zones or contents may get `other` instead. */
struct poisoning {
    enum poison zones, contents, other;
    size_t other_zones, other_contents;
};

#define ALL_POISONED(all) ((struct poisoning){all, all, all, NO_ARGUMENT, NO_ARGUMENT})
#define BUT_ZONES(all, argument, other) ((struct poisoning){all, all, other, argument, NO_ARGUMENT})
#define BUT_CONTENTS(all, argument, other) ((struct poisoning){all, all, other, NO_ARGUMENT, argument})

struct trial {
    struct array *results; /* by argument, for outputs and carried buffers */
    size_t count;
    uint64_t digest;
    uint64_t kernel_ns;
    size_t overrun; /* the argument whose zones were written to, or NO_ARGUMENT */
    int64_t overrun_at;
};

/* Whether the kernel finds poison in this buffer, not an input. */
bool slot_starts_poisoned(const struct slot *slot);
struct trial rig_launch(struct rig *rig, struct poisoning poisoning);
void trial_free(struct trial *trial);
/* Frees the kernel and the slots with all that they hold. */
void rig_free(struct rig *rig);
