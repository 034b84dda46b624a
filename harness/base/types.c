#include "harness/base/types.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

const struct type_info type_info[TYPE_COUNT] = {
    [F16] = {"f16", "half", 2, true, true, 11, -14, 15, -65504, 65504},
    [F32] = {"f32", "float", 4, true, true, 24, -126, 127, -FLT_MAX, FLT_MAX},
    [F64] = {"f64", "double", 8, true, true, 53, -1022, 1023, -DBL_MAX, DBL_MAX},
    [I8] = {"i8", "char", 1, .is_signed = true, .lowest = INT8_MIN, .highest = INT8_MAX},
    [U8] = {"u8", "uchar", 1, .highest = UINT8_MAX},
    [I16] = {"i16", "short", 2, .is_signed = true, .lowest = INT16_MIN, .highest = INT16_MAX},
    [U16] = {"u16", "ushort", 2, .highest = UINT16_MAX},
    [I32] = {"i32", "int", 4, .is_signed = true, .lowest = INT32_MIN, .highest = INT32_MAX},
    [U32] = {"u32", "uint", 4, .highest = UINT32_MAX},
    [I64] = {"i64", "long", 8, .is_signed = true, .lowest = INT64_MIN, .highest = INT64_MAX},
    [U64] = {"u64", "ulong", 8, .highest = UINT64_MAX},
};

enum type integer_type(int size, bool is_signed) {
    return (enum type)(I8 + 2 * __builtin_ctz((unsigned)size) + !is_signed);
}

bool type_named(const char *name, enum type *type) {
    for (*type = 0; *type < TYPE_COUNT; ++*type)
        if (strcmp(name, type_info[*type].name) == 0 || strcmp(name, type_info[*type].cl_name) == 0)
            return true;
    return false;
}

real power_of_two(int exponent) {
    if (exponent < DBL_MIN_EXP || exponent >= DBL_MAX_EXP)
        return power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
    return value_of(F64, (uint64_t)(exponent + 1023) << 52);
}

int binade_of(real value) {
    /* Far quicker than ilogbl. Rounding to double can only carry up into the next binade. */
    real size = fabsl(value);
    if (size < 0x1p-1000 || size > 0x1p1000)
        return ilogbl(value);
    uint64_t bits = bits_of(F64, size);
    return (int)(bits >> 52) - 1023 - (bits << 12 == 0 && size < (double)size);
}

uint64_t load_bits(enum type type, const void *array, size_t index) {
    switch (type_info[type].size) {
    case 1:
        return ((const uint8_t *)array)[index];
    case 2:
        return ((const uint16_t *)array)[index];
    case 4:
        return ((const uint32_t *)array)[index];
    default:
        return ((const uint64_t *)array)[index];
    }
}

void store_bits(enum type type, void *array, size_t index, uint64_t bits) {
    switch (type_info[type].size) {
    case 1:
        ((uint8_t *)array)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[index] = bits;
    }
}

union single {
    uint32_t bits;
    float value;
};

union twice {
    uint64_t bits;
    double value;
};

static double half_value(uint64_t bits) {
    unsigned field = bits >> 10 & 31, fraction = bits & 1023;
    double size = field == 31  ? (fraction ? NAN : INFINITY)
                  : field == 0 ? fraction * 0x1p-24
                               : (1024 + fraction) * (double)(1U << field) * 0x1p-25;
    return bits & 0x8000 ? -size : size;
}

static uint64_t half_bits(double value) {
    uint64_t bits = (union twice){.value = value}.bits, sign = bits >> 48 & 0x8000;
    if (isinf(value))
        return sign | 0x7c00;
    if (fabs(value) < 0x1p-14)
        return sign | (uint64_t)(fabs(value) * 0x1p24);
    return sign | ((bits >> 52 & 2047) - 1023 + 15) << 10 | (bits >> 42 & 1023);
}

real value_of(enum type type, uint64_t bits) {
    if (type == F16)
        return half_value(bits);
    if (type == F32)
        return (union single){.bits = (uint32_t)bits}.value;
    if (type == F64)
        return (union twice){.bits = bits}.value;
    int unused = 64 - 8 * type_info[type].size;
    return type_info[type].is_signed ? (real)((int64_t)(bits << unused) >> unused)
                                     : (real)(bits << unused >> unused);
}

uint64_t bits_of(enum type type, real value) {
    if (type == F16)
        return isnan(value) ? 0x7e00 : half_bits((double)value);
    if (type == F32)
        return isnan(value) ? 0x7fc00000 : (union single){.value = (float)value}.bits;
    if (type == F64)
        return isnan(value) ? 0x7ff8000000000000 : (union twice){.value = (double)value}.bits;
    int unused = 64 - 8 * type_info[type].size;
    return (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) << unused >> unused;
}

real round_to(enum type type, real value, enum rounding rounding) {
    const struct type_info *info = &type_info[type];
    if (rounding == TO_NEAREST && type != F16)
        return type == F32 ? (real)(float)value : (real)(double)value;
    if (value == 0 || !isfinite(value))
        return value;
    bool negative = value < 0, away = rounding == (negative ? DOWNWARD : UPWARD);
    real size = fabsl(value), rounded = INFINITY;
    int binade = binade_of(size);
    if (binade <= info->max_exponent) {
        real gap =
            power_of_two((binade < info->min_exponent ? info->min_exponent : binade) - info->precision + 1);
        real shift = gap / LDBL_EPSILON; /* adding it leaves no bit below `gap` */
        rounded = (size + shift) - shift;
        if (rounding != TO_NEAREST && rounded != size && (rounded < size) == away)
            rounded += away ? gap : -gap;
    }
    if (rounded > info->highest)
        rounded = away || rounding == TO_NEAREST ? INFINITY : info->highest;
    return negative ? -rounded : rounded;
}

bool is_subnormal(enum type type, real value) {
    return type_info[type].is_float && value != 0 &&
           fabsl(value) < power_of_two(type_info[type].min_exponent);
}

char *value_text(enum type type, real value) {
    if (!type_info[type].is_float)
        return format("%.0Lf", value + 0);
    if (!isfinite(value))
        return duplicate(isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    if (value == 0 || (value == (double)value && !is_subnormal(F64, value)))
        return format("%a", (double)value);
    /* Wider than double, or beyond its range: 0x1.xxx as well, whatever %La would choose. */
    int binade = binade_of(value);
    uint64_t fraction = (uint64_t)((scalbnl(fabsl(value), -binade) - 1) * 0x1p64L);
    int digits = fraction ? 16 - __builtin_ctzll(fraction) / 4 : 0;
    return format("%s0x1%s%.*llxp%+d", value < 0 ? "-" : "", digits ? "." : "", digits,
                  digits ? (unsigned long long)fraction >> (64 - 4 * digits) : 0, binade);
}

char *value_literal(enum type type, uint64_t bits) {
    const struct type_info *info = &type_info[type];
    const real value = value_of(type, bits);
    const char *name = info->cl_name, *is_long = info->size == 8 ? "L" : "";
    if (isnan(value)) /* the macro NAN has no fixed sign */
        return format("as_%s((%s)0x%" PRIx64 "U%s)", name, type_info[integer_type(info->size, false)].cl_name,
                      bits, is_long);
    if (isinf(value))
        return format("(%s)%sINFINITY", name, value < 0 ? "-" : "");
    if (info->is_float)
        return format("%s%a%s", type == F16 ? "(half)" : "", (double)value, type == F64 ? "" : "f");
    if (!info->is_signed)
        return format("(%s)%" PRIu64 "U%s", name, bits, is_long);
    if (value == info->lowest) /* its magnitude is no value of the type */
        return format("(%s)(%" PRId64 "%s - 1)", name, (int64_t)value + 1, is_long);
    return format("(%s)%" PRId64 "%s", name, (int64_t)value, is_long);
}

uint64_t digest_values(enum type type, const void *array, size_t count, uint64_t seed) {
    const size_t size = (size_t)type_info[type].size;
    if (!type_info[type].is_float)
        return XXH3_64bits_withSeed(array, count * size, seed);
    enum { PIECE = 4096 };
    const uint64_t magnitude = UINT64_MAX >> (65 - 8 * size), infinity = bits_of(type, INFINITY),
                   nan = bits_of(type, NAN);
    uint64_t alike[PIECE];
    for (size_t first = 0; first < count; first += PIECE) {
        size_t length = smaller(PIECE, count - first);
        for (size_t i = 0; i < length && type == F64; i++) {
            const uint64_t bits = ((const uint64_t *)array)[first + i];
            alike[i] = (bits & magnitude) > infinity ? nan : bits;
        }
        for (size_t i = 0; i < length && type != F64; i++) {
            uint64_t bits = load_bits(type, array, first + i);
            store_bits(type, alike, i, (bits & magnitude) > infinity ? nan : bits);
        }
        seed = XXH3_64bits_withSeed(alike, length * size, seed);
    }
    return seed;
}
