#include "harness/base/number.h"

#include <locale.h>
#include <math.h>
#include <mpfr.h>
#include <string.h>
#include <strings.h>

#include "harness/base/memory.h"

/* A number taken apart. The body has neither sign nor suffix. */
struct spelling {
    const char *body;
    size_t length;
    bool negative, has_sign, hexadecimal;
    bool plain;   /* digits alone: no point and no exponent */
    bool special; /* nan or inf */
};

static int digit_value(char c) {
    int letter = c | 32;
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 99;
}

static size_t skip_digits(const char **at, const char *end, int base) {
    const char *start = *at;
    while (*at < end && digit_value(**at) < base)
        ++*at;
    return (size_t)(*at - start);
}

static bool is_among(const char *at, const char *end, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strlen(words[i]) == (size_t)(end - at) && strncasecmp(at, words[i], (size_t)(end - at)) == 0)
            return true;
    return false;
}

static bool skip_one_of(const char **at, const char *end, const char *characters) {
    bool found = *at < end && **at && strchr(characters, **at);
    *at += found;
    return found;
}

static bool take_apart(const char *at, const char *end, struct spelling *number) {
    static const char *const specials[] = {"nan", "inf", "infinity", "nan(ind)", "\xe2\x88\x9e"};
    static const char *const float_suffixes[] = {"f", "h", "l"};
    static const char *const integer_suffixes[] = {"u", "ul", "lu", "ll", "ull", "llu"};
    bool long_minus = end - at >= 3 && memcmp(at, "\xe2\x88\x92", 3) == 0;
    *number = (struct spelling){.negative = long_minus || (at < end && *at == '-')};
    at += long_minus ? 3 : 0;
    number->has_sign = long_minus || skip_one_of(&at, end, "+-");
    number->body = at;
    number->hexadecimal = end - at > 2 && at[0] == '0' && (at[1] | 32) == 'x';
    at += number->hexadecimal ? 2 : 0;
    int base = number->hexadecimal ? 16 : 10;
    size_t digits = skip_digits(&at, end, base);
    bool has_point = skip_one_of(&at, end, ".");
    if (digits + skip_digits(&at, end, base) == 0)
        return number->special = is_among(number->body, end, specials, COUNT_OF(specials));
    bool has_exponent = skip_one_of(&at, end, number->hexadecimal ? "pP" : "eEdD");
    if (has_exponent) {
        skip_one_of(&at, end, "+-");
        if (skip_digits(&at, end, 10) == 0)
            return false;
    }
    number->plain = !has_point && !has_exponent;
    number->length = (size_t)(at - number->body);
    return at == end || is_among(at, end, float_suffixes, COUNT_OF(float_suffixes)) ||
           (number->plain && is_among(at, end, integer_suffixes, COUNT_OF(integer_suffixes)));
}

/* False if it needs more than 64 bits. */
static bool plain_value(const struct spelling *number, uint64_t *value) {
    *value = 0;
    for (size_t i = number->hexadecimal ? 2 : 0; i < number->length; i++)
        if (__builtin_mul_overflow(*value, number->hexadecimal ? 16 : 10, value) ||
            __builtin_add_overflow(*value, digit_value(number->body[i]), value))
            return false;
    return true;
}

/* To 64 bits, the last of them set if any were lost: rounding that again is as good as rounding once. */
static real rounded_to_odd(const char *body, bool hexadecimal, bool *exact) {
    MPFR_DECL_INIT(value, 64);
    *exact = mpfr_strtofr(value, body, NULL, hexadecimal ? 16 : 10, MPFR_RNDZ) == 0;
    if (!*exact && mpfr_min_prec(value) < 64)
        mpfr_nextabove(value);
    real size = mpfr_get_ld(value, MPFR_RNDZ);
    *exact = *exact && mpfr_cmp_ld(value, size) == 0;
    return size;
}

/* Close enough to round to `type` as the number itself does. */
static real magnitude(const struct spelling *number, enum type type, bool *exact) {
    char small[64], *body = number->length < sizeof small ? small : allocate(number->length + 1, 1);
    for (size_t i = 0; i < number->length; i++)
        body[i] = !number->hexadecimal && (number->body[i] | 32) == 'd' ? 'e' : number->body[i];
    body[number->length] = '\0';
    real size;
    if (type == F32 || type == F64) { /* several times as fast as MPFR */
        locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        size = type == F32 ? (real)strtof_l(body, NULL, plain) : (real)strtod_l(body, NULL, plain);
        freelocale(plain);
    } else {
        size = rounded_to_odd(body, number->hexadecimal, exact);
    }
    if (body != small)
        free(body);
    return isinf(size) ? LDBL_MAX : size;
}

static enum number_status convert(real value, enum type type, uint64_t *bits) {
    const struct type_info *info = &type_info[type];
    if (info->is_float) {
        real rounded = round_to(type, value, TO_NEAREST);
        *bits = bits_of(type, rounded);
        return isinf(rounded) && isfinite(value) ? NUMBER_OUT_OF_RANGE : NUMBER_OK;
    }
    if (!isfinite(value) || value != truncl(value))
        return NUMBER_NOT_WHOLE;
    bool fits = value >= info->lowest && value <= info->highest;
    uint64_t low = (uint64_t)(fits ? fabsl(value) : fmodl(fabsl(value), 0x1p64L));
    *bits = (value < 0 ? -low : low) & UINT64_MAX >> (64 - 8 * info->size);
    return fits ? NUMBER_OK : NUMBER_OUT_OF_RANGE;
}

static enum number_status evaluate(const struct spelling *number, enum type type, uint64_t *bits) {
    const struct type_info *info = &type_info[type];
    uint64_t whole;
    bool exact = true;
    real size;
    if (number->special) {
        size = (number->body[0] | 32) == 'n' ? NAN : INFINITY;
    } else if (number->plain && plain_value(number, &whole)) {
        size = (real)whole;
        if (!info->is_float && number->hexadecimal && !number->has_sign &&
            size <= type_info[integer_type(info->size, false)].highest)
            size = value_of(type, whole);
    } else {
        size = magnitude(number, type, &exact);
    }
    enum number_status status = convert(number->negative ? -size : size, type, bits);
    if (isnan(size) && number->negative && info->is_float)
        *bits |= (uint64_t)1 << (8 * info->size - 1);
    return status == NUMBER_OK && !exact && !info->is_float ? NUMBER_NOT_WHOLE : status;
}

static void describe(enum number_status status, const char *shown, enum type type, struct error *error) {
    const struct type_info *info = &type_info[type];
    if (status == NUMBER_MALFORMED)
        fail(error, "'%s' is not a number", shown);
    else if (status == NUMBER_NOT_WHOLE)
        fail(error, "%s is not a whole number, which %s needs", shown, info->cl_name);
    else if (info->is_float)
        fail(error, "%s is too large for %s, which ends at %.9Lg; an infinity is written inf", shown,
             info->cl_name, info->highest);
    else
        fail(error, "%s is outside the range of %s, %.0Lf to %.0Lf", shown, info->cl_name, info->lowest,
             info->highest);
}

enum number_status number_parse(const char *text, size_t length, enum type type, uint64_t *bits,
                                struct error *error) {
    enum { MOST_SHOWN = 48 };
    struct spelling number;
    *bits = 0;
    enum number_status status =
        take_apart(text, text + length, &number) ? evaluate(&number, type, bits) : NUMBER_MALFORMED;
    if (status != NUMBER_OK && error) {
        char *start =
            format("%.*s%s", (int)smaller(length, MOST_SHOWN), text, length > MOST_SHOWN ? "..." : "");
        char *shown = printable(start);
        describe(status, shown, type, error);
        free(shown);
        free(start);
    }
    return status;
}

enum number_status number_convert(real value, enum type type, uint64_t *bits, struct error *error) {
    *bits = 0;
    enum number_status status = convert(value, type, bits);
    if (status != NUMBER_OK && error) {
        char *shown = format("%.*Lg", value == truncl(value) && fabsl(value) < 1e20L ? 20 : 17, value);
        describe(status, shown, type, error);
        free(shown);
    }
    return status;
}
