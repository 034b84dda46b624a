/* The arithmetic of host models: f32 or f64, with each liberty that a device may take switched on or off. */
#pragma once

#include <math.h>

#include "harness/base/types.h"

/* A model is a set of these. With none it is the kernel as written, in plain IEEE 754 arithmetic. */
enum {
    MODEL_FUSED = 1 << 0,        /* a * b + c rounds once */
    MODEL_FUSED_SECOND = 1 << 1, /* so does a * b + c * d, but with a * b rounded first in place of c * d */
    MODEL_FLUSHED = 1 << 2,      /* subnormal operands and results are zero */
    MODEL_RECIPROCAL = 1 << 3,   /* a / b is a * (1 / b) */
    MODEL_INDEX_ORDER = 1 << 4,  /* one loop from left to right, in place of the kernel's order */
    MODEL_COUNT = 1 << 5,
};

/* Whether `model` is worth running for a workload in which only `liberties` matter. */
bool model_applies(unsigned model, unsigned liberties);
/* "plain", "fused+flushed": its key in a record's `models`. The caller frees it. */
char *model_name(unsigned model);
/* "fuses a*b+c and flushes subnormals". The caller frees it. */
char *model_words(unsigned model);
/* A set of CAUSE_BIT. */
unsigned model_causes(unsigned model);

struct arithmetic {
    enum type type;
    unsigned model;
};

/* For +, * and /, double has enough bits that rounding twice gives the correctly rounded f32. */
static inline double model_round(struct arithmetic in, double value) {
    value = in.type == F32 ? (float)value : value;
    bool flushed = (in.model & MODEL_FLUSHED) && fabs(value) < (in.type == F32 ? FLT_MIN : DBL_MIN);
    return flushed ? copysign(0, value) : value;
}

static inline double model_add(struct arithmetic in, double a, double b) {
    return model_round(in, model_round(in, a) + model_round(in, b));
}

static inline double model_multiply(struct arithmetic in, double a, double b) {
    return model_round(in, model_round(in, a) * model_round(in, b));
}

static inline double model_divide(struct arithmetic in, double a, double b) {
    if (in.model & MODEL_RECIPROCAL)
        return model_multiply(in, a, model_round(in, 1 / model_round(in, b)));
    return model_round(in, model_round(in, a) / model_round(in, b));
}

/* a * b + c */
static inline double model_multiply_add(struct arithmetic in, double a, double b, double c) {
    if (!(in.model & MODEL_FUSED))
        return model_add(in, model_multiply(in, a, b), c);
    a = model_round(in, a);
    b = model_round(in, b);
    c = model_round(in, c);
    return model_round(in, in.type == F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c));
}

/* The sum of x[i] * y[i], or without `y` of x[i], over every `step`th i from `start` to before `stop`. */
double model_loop(struct arithmetic in, const void *x, const void *y, size_t start, size_t stop, size_t step);
/* The same over one block of `count` terms, in the order of a work-group: see group_sum in common.cl. */
double model_block(struct arithmetic in, const void *x, const void *y, size_t count, size_t block);
