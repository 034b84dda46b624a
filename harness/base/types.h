/* The scalar types of OpenCL C: one description each, and their values as bits, numbers and text. */
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds every value of every type exactly, and has bits to spare over double. */
typedef long double real;
_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384,
               "the oracles need a long double wider than double");

enum type { F16, F32, F64, I8, U8, I16, U16, I32, U32, I64, U64, TYPE_COUNT };
enum rounding { TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD };

struct type_info {
    const char *name;    /* in test names: f32 */
    const char *cl_name; /* in OpenCL C: float */
    int size;            /* bytes */
    bool is_float, is_signed;
    /* Floats: bits of significand, and the exponents of the least and the greatest normal binade. */
    int precision, min_exponent, max_exponent;
    real lowest, highest; /* finite */
};

extern const struct type_info type_info[TYPE_COUNT];

/* Scalars in row-major order and the host's byte order, without padding. free() releases `values`. */
struct array {
    enum type type;
    size_t count;
    void *values;
};

enum type integer_type(int size, bool is_signed);
/* By either name. False if there is none. */
bool type_named(const char *name, enum type *type);

/* 2^exponent, for exponents within long double's normal range. */
real power_of_two(int exponent);
/* floor(log2 |value|), for a finite value other than zero. */
int binade_of(real value);

/* Bits are zero-extended to 64. */
uint64_t load_bits(enum type type, const void *array, size_t index);
void store_bits(enum type type, void *array, size_t index, uint64_t bits);
real value_of(enum type type, uint64_t bits);
/* `value` must be one of the type's: round it first. Every NaN becomes the positive quiet one. */
uint64_t bits_of(enum type type, real value);
/* The value of a floating type that IEEE 754 rounds `value` to, subnormals and overflow included. */
real round_to(enum type type, real value, enum rounding rounding);
bool is_subnormal(enum type type, real value);

/* As the results file has it: %a, inf or nan for a float, decimal for an integer. The caller frees it. */
char *value_text(enum type type, real value);
/* As an expression of OpenCL C that has this type and these bits. The caller frees it. */
char *value_literal(enum type type, uint64_t bits);

/* Hash of `count` values in which all NaNs are alike. */
uint64_t digest_values(enum type type, const void *array, size_t count, uint64_t seed);
