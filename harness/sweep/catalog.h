/* The families that are swept: tables of functions, each tried on many inputs by one loop. */
#pragma once

#include "harness/base/operation.h"
#include "harness/plan/family.h"

struct sweep_family {
    /* Calls sweep_add for each test, in the order to run them. */
    void (*define)(struct sweep_family *family);
    unsigned bearing;   /* the flags that can change its results */
    uint64_t inputs[3]; /* per sampled cell, by depth; f64 and f16, whose oracle is slower, get an eighth */
    bool is_math;
    size_t quick_pack, deep_pack; /* tests a job */
    double cell_cost;             /* seconds to compile a cell that has its own kernel */

    struct sweep_test *tests;
    size_t count;
};

/* Takes over the test's strings. */
void sweep_add(struct sweep_family *family, struct sweep_test test);
/* Adds the test PREFIX/FUNCTION/TYPE for each function, at those of the types `first` to `last` that it has.
 */
void sweep_add_table(struct sweep_family *family, const char *prefix, const struct function *functions,
                     size_t count, enum type first, enum type last);
void sweep_family_register(struct sweep_family *family);
void sweep_list(struct sweep_family *family, struct strings *names);
void sweep_plan(struct sweep_family *family, const struct request *request, const struct device *device,
                struct plan *plan);

#define REGISTER_SWEEP_FAMILY(sweeps, its_rank)                                                              \
    static void list_##sweeps(struct strings *names) {                                                       \
        sweep_list(&(sweeps), names);                                                                        \
    }                                                                                                        \
    static void plan_##sweeps(const struct request *request, const struct device *device,                    \
                              struct plan *plan) {                                                           \
        sweep_plan(&(sweeps), request, device, plan);                                                        \
    }                                                                                                        \
    __attribute__((constructor)) static void register_##sweeps(void) {                                       \
        static const struct family family = {its_rank, list_##sweeps, plan_##sweeps};                        \
        family_register(&family);                                                                            \
        sweep_family_register(&(sweeps));                                                                    \
    }

/* Defines the family's tests if that has not happened yet. */
void sweep_family_load(struct sweep_family *family);
/* NULL if no sweep has this name. `family` may be NULL. */
const struct sweep_test *sweep_test_named(const char *name, const struct sweep_family **family);
/* The variant that mixes vectors and scalars in this way, such as "vector,scalar"; "" for 0. */
char *mixed_form_name(const struct call_signature *signature, unsigned mixed_form);
/* The operation of a cell. False if there is none. */
bool sweep_operation(const char *test, const char *variant, int width, struct operation *operation);
/* Why the device cannot run it; NULL if it can. */
const char *sweep_refusal(const struct operation *operation, const struct device *device,
                          const char *flag_set);

/* Whether it is built with the device's newest -cl-std, since the default language may lack it. */
static inline bool needs_newer_language(const struct function *function) {
    return function->extension || function->c_version > 120;
}

/* An operation's inputs: first every one in order, if they are few enough, then samples. Those of a search
 * count as samples. */
struct extent {
    uint64_t enumerated, sampled;
};

/* How many inputs a search for the operation's worst case gets; 0 if it has none. */
uint64_t search_extent(const struct operation *operation, const struct settings *settings,
                       const struct device *device);

struct extent sweep_extent(const struct operation *operation, const struct settings *settings,
                           const struct device *device);
