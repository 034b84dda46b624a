/* Why a result differs, and whose fault that is. */
#pragma once

enum cause {
    CAUSE_CONTRACTION,
    CAUSE_DIVIDE_SQRT,
    CAUSE_DENORMALS,
    CAUSE_SUMMATION_ORDER,
    CAUSE_BUILTIN_ACCURACY,
    CAUSE_ILL_CONDITIONED,
    CAUSE_PRECISION,
    CAUSE_OUT_OF_BOUNDS_READ,
    CAUSE_OUT_OF_BOUNDS_WRITE,
    CAUSE_UNWRITTEN_OUTPUT,
    CAUSE_DATA_RACE,
    CAUSE_UNINITIALIZED,
    CAUSE_DIVERGENT_BARRIER,
    CAUSE_UNDEFINED, /* in another way than those above */
    CAUSE_RELAXED_MATH,
    CAUSE_NONDETERMINISTIC,
    CAUSE_OPTIMIZER,
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT,
};

/* A set of causes is an unsigned with these bits. Files hold names, so a new cause may stand anywhere. */
#define CAUSE_BIT(cause) (1U << (cause))
_Static_assert(CAUSE_COUNT < 32, "a set of causes must fit an unsigned");

enum {
    MEMORY_FAULTS = CAUSE_BIT(CAUSE_OUT_OF_BOUNDS_READ) | CAUSE_BIT(CAUSE_OUT_OF_BOUNDS_WRITE) |
                    CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT),
    /* What a guard or the sanitizer finds: the kernel is wrong on every device. */
    KERNEL_FAULTS = MEMORY_FAULTS | CAUSE_BIT(CAUSE_DATA_RACE) | CAUSE_BIT(CAUSE_UNINITIALIZED) |
                    CAUSE_BIT(CAUSE_DIVERGENT_BARRIER) | CAUSE_BIT(CAUSE_UNDEFINED),
};

enum conclusion {
    CONCLUSION_NONE = -1, /* nothing was explained */
    CONCLUSION_UNKNOWN,
    CONCLUSION_ROUNDING,
    CONCLUSION_KERNEL,
    CONCLUSION_DEVICE,
    CONCLUSION_NO_DIFFERENCE,
    CONCLUSION_COUNT,
};

extern const char *const cause_names[CAUSE_COUNT];
extern const char *const conclusion_names[CONCLUSION_COUNT];
