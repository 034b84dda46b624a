/* A probe asks which of two ways a device computes something, and holds the answer to the device's claim.
 * It tries a few forms, each a function in a kernel file, on operands for which the two ways differ. */
#pragma once

#include "harness/plan/family.h"
#include "harness/process/task.h"
#include "suite/probe/arithmetic.h"

enum { MOST_OPERANDS = 16, MOST_FORMS = 8 };

/* The way of IEEE 754 applied to the source as written, and the other one. */
enum way { STRICT_WAY, OTHER_WAY, EITHER_WAY };

struct trial {
    real x[MOST_OPERANDS];
    real answers[2]; /* by way */
};

struct form {
    const char *function; /* in the kernel file */
    const char *text;     /* what it computes, for a reader */
    int operands;
    void (*draw)(struct rounded_type in, struct random *random, struct trial *trial);
};

struct claim {
    enum way way;
    const char *basis; /* who says so; NULL for EITHER_WAY */
};

struct probe {
    const char *name;
    const char *words[2]; /* by way; at most 9 characters, unlike in the first 4 */
    /* `flags` are those in force. Not asked under unsafe math, which waives every claim. */
    struct claim (*claim)(const struct device *device, enum type type, unsigned flags);
    const char *always; /* without `claim`: why every device must take the strict way */
    bool two_answers;   /* a third is wrong; otherwise all but the strict answer count as the other way */
    bool only_rounds;   /* the other way is a few ulps from the strict one; further off is wrong */
    bool sign_of_zero;  /* counts */
    /* The last form is a control, which strays only if whole expressions are evaluated in a wider type.
     * That is legal, and looks like fusing. */
    bool has_control;
    struct form forms[MOST_FORMS];
};

#define IN_ORDER "only -cl-unsafe-math-optimizations allows a compiler to reassociate"

/* Probes that share a kernel file. Each is the tests `family`/name/type, for f16, f32 and f64. */
struct probe_set {
    const char *family, *file; /* the file also names the kind of job */
    unsigned bearing;          /* flags */
    const struct probe *probes;
    size_t count;
};

void probe_set_list(const struct probe_set *set, struct strings *names);
void probe_set_plan(const struct probe_set *set, const struct request *request, const struct device *device,
                    struct plan *plan);
void probe_set_run(const struct probe_set *set, struct task *task);

/* Makes `set` a family of this rank, with a kind of job of its own. */
#define REGISTER_PROBE_SET(set, family_rank)                                                                 \
    static void set##_list(struct strings *names) {                                                          \
        probe_set_list(&(set), names);                                                                       \
    }                                                                                                        \
    static void set##_plan(const struct request *request, const struct device *device, struct plan *plan) {  \
        probe_set_plan(&(set), request, device, plan);                                                       \
    }                                                                                                        \
    static void set##_run(struct task *task) {                                                               \
        probe_set_run(&(set), task);                                                                         \
    }                                                                                                        \
    __attribute__((constructor)) static void register_##set(void) {                                          \
        static const struct family family = {.rank = (family_rank), .list = set##_list, .plan = set##_plan}; \
        static struct job_kind kind = {.run = set##_run, .small_kernels = true};                             \
        kind.name = (set).file;                                                                              \
        family_register(&family);                                                                            \
        job_kind_register(&kind);                                                                            \
    }

/* One probe's trials in one type, form after form. */
struct probe_trials {
    const struct probe *probe;
    enum type type;
    size_t form_count, trials_per_form;
    struct trial *trials;
    const void *results; /* of the type, one a trial */
    const char *file;
    uint64_t stimulus, kernel_ns;
};

/* The cell's record, without its stimulus and time. Pure. */
struct record probe_judge(const struct probe_trials *tried, const struct device *device, unsigned flags);
