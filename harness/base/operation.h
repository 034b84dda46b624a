/* A function under test, as one row of a table, and an operation: that function at concrete types.
 *
 * Every operation maps a few scalar operands to a few scalar results. In most, each lane of a vector is
 * an input of its own; in the geometric ones, an input is whole vectors. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include <mpfr.h>

#include "harness/base/text.h"
#include "harness/base/types.h"

enum { MAX_OPERANDS = 16, MAX_RESULTS = 4 };

/* The variant of a search for a built-in's worst case. Its inputs follow from the device's own results. */
#define SEARCH_VARIANT "search"

#define TYPE_BIT(type) (1U << (type))

/* The type of an argument or result, relative to the type that the test is named after. */
enum type_role {
    NO_ROLE,
    SAME,
    INT,      /* i32 */
    UINT,     /* u32 */
    SIGNED,   /* the signed integer of the same size */
    UNSIGNED, /* the unsigned one */
    WIDER,    /* the integer of twice the size */
    TRUTH,    /* i32 from a scalar, SIGNED from a vector */
    TARGET,   /* a conversion's destination */
};

enum call_shape {
    LANES,        /* the same in a scalar and in each lane */
    LANES_UNLIKE, /* lane by lane, but a scalar follows other rules */
    TO_SCALAR,    /* whole vectors in, a scalar out */
    TO_VECTOR,    /* whole vectors in and out */
};

struct call_signature {
    const char *form; /* a macro of kernels/sweep/forms.cl */
    enum type_role arguments[4], results[2];
    enum call_shape shape;
    unsigned widths;         /* bit w for width w; 0 for all */
    unsigned always_scalar;  /* bit k: argument k is a scalar at every width */
    unsigned mixed_forms[2]; /* the same for the variants that mix vectors and scalars */
};

enum limit_kind {
    LIMIT_ABSENT,  /* no such function for this type */
    LIMIT_NONE,    /* measured only */
    LIMIT_EXACT,   /* the exact result is a value of the type: equal bits */
    LIMIT_ROUNDED, /* correctly rounded: equal bits */
    LIMIT_ULPS,
    LIMIT_ABSOLUTE, /* the function's `bound` */
};

struct limit {
    enum limit_kind kind;
    double ulps, per_lane; /* so many more for each component of a geometric function's vectors */
};

/* The embedded profile has the limit of the full one unless it is given. */
struct limits {
    struct limit f32, f32_embedded, f64, f16, f16_embedded;
};

/* A limit for f32 that depends on the operands. 0 stands for no such part. */
struct bound {
    double ulps;
    double ulps_per_argument; /* floor(this * |x|) more */
    double absolute;          /* in place of ulps, for x in [absolute_from, absolute_to] */
    double absolute_from, absolute_to;
    double least, most; /* operands of other magnitudes are left out */
};

/* What -cl-unsafe-math-optimizations makes of the f32 limit. All 0: nothing changes. */
struct relaxed {
    bool derived; /* may be computed from other functions, and then has no limit */
    struct bound bound;
    double embedded_ulps; /* in place of bound.ulps */
};

struct input {
    uint64_t bits[MAX_OPERANDS];
    real x[MAX_OPERANDS];
};

struct range {
    double low, high;
};

struct operation;
struct random;

/* One input that is being judged. */
struct judged_input {
    const struct operation *operation;
    const struct input *input;
    bool flush; /* subnormal results may be */
    const real *got;
};

struct function {
    const char *name;
    const struct call_signature *signature;
    const char *spelling;  /* in OpenCL C, if not the name: a macro of kernels/sweep/operators.cl */
    const char *extension; /* that it needs */
    int c_version;         /* the OpenCL C that it came with, such as 200; 0 for 1.1 or earlier */
    unsigned types; /* outside math/: TYPE_BIT(t) for each type that has it; 0 for all of the family's */

    /* The answer, three ways. `fast` names a function of harness/simd, which screens f32 or f64 if it has
     * one. A `wide` is good to 2^-58 and screens the rest; an `exact` settles. Without an `exact`, the `wide`
     * is exact. Results are y[0...]; an integer result of NAN is one for which any value will do. */
    const char *fast;
    real (*wide1)(real);
    real (*wide2)(real, real);
    void (*wide)(const struct operation *, const struct input *, real *y);
    int (*exact1)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*exact2)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    /* Rounds result `which` toward zero, and returns non-zero if that was inexact. */
    int (*exact)(const struct operation *, mpfr_ptr y, mpfr_t *x, int which);
    /* False for operands whose result is undefined. NULL: there are none. */
    bool (*defined)(const struct operation *, const struct input *);
    /* Changes `y`, the answer, into allowed alternative number `n` and returns true; false if there is none.
     */
    bool (*alternative)(const struct judged_input *, int n, real *y);
    const char *waiver; /* if the alternatives are not allowed but only overlooked: what they are */

    struct limits limit;
    /* For LIMIT_ABSOLUTE: the bound on result `which`. */
    real (*bound)(const struct judged_input *, int which);
    const char *limit_words; /* where the limit is no plain number */
    struct relaxed relaxed;
    double most;            /* operands above this magnitude are undefined; 0 for no such end */
    bool saturates;         /* at ordinary operands its zeros and infinities are underflow and overflow */
    bool no_edge_cases;     /* no result is prescribed exactly */
    bool ordinary_at_zero;  /* the result at zero is not prescribed */
    bool keeps_zeros;       /* with no_edge_cases: but for a vector of zeros, which comes back as it is */
    bool prescribed_at_one; /* the result for a first operand of 1 is */
    bool always_flushes;    /* half_ and native_ functions */
    bool basic;             /* an operator, to which the embedded profile grants more */
    bool flag_rounds_it;    /* -cl-fp32-correctly-rounded-divide-sqrt */
    bool estimated;         /* under unsafe math, compilers compute f32 from an estimate and a Newton step */

    struct range usual[2]; /* where people use it; the second serves further arguments. {0, 0}: a default */
    /* Makes hard operands out of the ordinary ones in `x`: cancellation, ties, overflow. */
    void (*aim)(const struct operation *, struct random *, real *x);
    /* Moves any operands to where the function is defined. */
    void (*tame)(const struct operation *, real *x);
};

struct hard_input {
    const char *test;
    double operands[2];
};

/* One named test: a function at a type. */
struct sweep_test {
    char *name, *spelling;
    const struct function *function;
    const struct hard_input *hard; /* known to be hard for some driver */
    size_t hard_count;
    enum type type, target;
    enum rounding rounding;
    bool rounding_given;  /* else the device's default holds */
    bool half_is_storage; /* vload_half and vstore_half: they need no f16, and never flush one */
    bool is_math;         /* has limits by type and profile, and relaxed ones; others are always exact */
};

struct operation {
    const struct sweep_test *test;
    const struct function *function;
    enum type type;
    int width;        /* 1 for a scalar; 0 for any. LANES_UNLIKE: 2 stands for all vectors */
    int lanes;        /* operands per argument: the width of whole vectors, else 1 */
    unsigned scalars; /* bit k: argument k is a scalar beside vectors */
    int operand_count, result_count;
    enum type operands[MAX_OPERANDS], results[MAX_RESULTS];
};

struct operation operation_of(const struct sweep_test *test, unsigned mixed_form, int width);
/* Fills `x` from `bits`. */
void input_decode(const struct operation *operation, struct input *input);
/* Sets an operand to the nearest value of its type. */
void input_set(const struct operation *operation, struct input *input, int operand, real value);
/* From operands as a record spells them. Those that it lacks are 1. */
struct input input_from_texts(const struct operation *operation, const struct strings *operands);
