/* Makes a kernel write down what its work-items compute, and finds where two such traces part. No OpenCL. */
#pragma once

#include "harness/source/instrument.h"

/* The source in its own types, with a table of ulong as each kernel's last argument. The caller frees it. */
char *traced_source(const struct tree *tree, const struct strings *kernels);

enum { TRACE_WORDS = 1 << 19 };

/* An empty table for the work-items around number `centre`, of `items` in all. The caller frees its values.
 */
struct array trace_table(size_t items, size_t centre);

/* One value that a work-item computed. */
struct trace_event {
    const struct node *node; /* NULL if there is no such event */
    enum type type;
    size_t item;
    real value, other; /* in the first trace and in the second */
    enum {
        TRACE_VALUE,
        TRACE_PARTING,      /* the values agree, but the work-item goes another way after it */
        TRACE_OUT_OF_RANGE, /* it is converted to an integer type that cannot hold it, and the traces part
                               later */
    } kind;
};

/* The earliest at which the two differ by more than roundings before it account for. */
struct trace_event first_difference(const struct tree *tree, const uint64_t *trace, const uint64_t *other);
/* The earliest NaN or infinity. */
struct trace_event first_not_finite(const struct tree *tree, const uint64_t *trace);
/* The earliest +, - or * of two ints whose result an int cannot hold. */
struct trace_event first_overflow(const struct tree *tree, const uint64_t *trace);
