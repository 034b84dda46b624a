/* The failing inputs of a cell, sorted by what is wrong and by what is special about them. */
#pragma once

#include "harness/base/text.h"
#include "harness/base/types.h"

/* An input has the last class that one of its values has. */
enum input_class {
    CLASS_ORDINARY,
    CLASS_ZERO,
    CLASS_HUGE,      /* a large operand, a result near overflow, or an integer result at its type's end */
    CLASS_SUBNORMAL, /* an operand or the result; or so small that its last bit is */
    CLASS_INFINITE,
    CLASS_NAN,
    CLASS_COUNT,
};

extern const char *const input_class_names[CLASS_COUNT];

/* The class of an input with these operands, whose right result is `want`. */
enum input_class input_class_of(const enum type *types, const real *operands, size_t count,
                                enum type result_type, real want);

/* The inputs of one class that fail in one way, and the worst of them. */
struct symptom {
    int kind; /* an enum failure_kind */
    enum input_class input_class;
    uint64_t count;
    struct strings args;
    char *got, *want;
    int64_t result; /* which of several results */
    double ulps, limit_used;
    char *unknown;
};
