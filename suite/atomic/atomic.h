/* The tests of atomic functions. kernels/atomic/common.cl describes the kernels' arguments.
 *
 * The order in which work-items get at an object is the device's choice. So each logs what its call returned,
 * and the host looks for an order that explains the log. */
#pragma once

#include "suite/exact/exact.h"
#include "suite/exact/operands.h"

enum { MOST_ATOMIC_ITEMS = 64 };

/* What a call does to its object. */
enum atomic_effect {
    EFFECT_COMBINE,
    EFFECT_COUNT, /* combines it with 1 */
    EFFECT_EXCHANGE,
    EFFECT_PUBLISH, /* exchanges it for the work-item's number, and reads the operand of the one before */
    EFFECT_COMPARE_STRONG,
    EFFECT_COMPARE_WEAK,
    EFFECT_STORE_LOAD, /* two calls: the log has what the second gave */
    EFFECT_TEST_AND_SET,
    EFFECT_CLEAR_AND_SET, /* likewise */
};

struct atomic_step {
    const char *name;
    enum atomic_effect effect;
    enum combination how;
};

/* The `data` of a row. */
struct atomic_test {
    const struct atomic_step *steps; /* the last has no name */
    uint32_t claim;                  /* of cl_ext_float_atomics, that a floating type needs; or 0 */
};

enum call_ending { CALL_NOT_MADE, CALL_TOOK_EFFECT, CALL_REFUSED };

/* One work-item's call. Values are bits. */
struct atomic_call {
    size_t item; /* among those that share the object */
    uint64_t operand, found, second;
    bool refused;
};

/* All calls on one object. */
struct atomic_history {
    const struct atomic_step *step;
    enum type type;
    uint64_t start, end;
    const struct atomic_call *calls;
    size_t count;
};

struct history_fault {
    char *got, *want; /* NULL if there is none; else for the caller to free */
    size_t item;      /* SIZE_MAX if it is the object's last value */
};

/* What the object holds after this call, if it held `before`. */
uint64_t value_after(const struct atomic_history *history, const struct atomic_call *call, uint64_t before);
/* Why no order of the calls explains what they returned and left. */
struct history_fault judge_history(const struct atomic_history *history);

/* The claims of cl_ext_float_atomics that hold for the cell's type: all for an integer. */
uint32_t atomic_claims(const struct exact_cell *cell);
/* A variant's `parameter`: who shares an object in global memory. */
enum sharing { BY_GROUP, BY_LAUNCH, BY_FIRST_SUB_GROUP };

void atomic_run(struct exact_cell *cell);
void total_order_run(struct exact_cell *cell);
