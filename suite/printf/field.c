#include "suite/printf/field.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

static char letter_of(const char *conversion) {
    return conversion[strlen(conversion) - 1];
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

char *field_text(const char *conversion, enum type type, real value) {
    char *pattern = format("%%%.*s%s%c", (int)strlen(conversion) - 1, conversion,
                           type_info[type].is_float ? "" : "ll", letter_of(conversion));
    char *text = type_info[type].is_float    ? format(pattern, (double)value)
                 : type_info[type].is_signed ? format(pattern, (long long)value)
                                             : format(pattern, (unsigned long long)value);
    free(pattern);
    return text;
}

static bool has_text(const char *got, const char *conversion, enum type type, real value) {
    char *want = field_text(conversion, type, value);
    const bool same = strcmp(got, want) == 0;
    free(want);
    return same;
}

/* Whether it has the field's width, with its blanks on the right side, and between them matches a glob. */
static bool fills_field(const char *got, const char *conversion, const char *glob) {
    const size_t flags = strspn(conversion, "-+ #0"), width = strtoul(conversion + flags, NULL, 10);
    const bool left = memchr(conversion, '-', flags), padded = strlen(got) == width;
    char *whole = format("%s%s%s", padded && !left ? "*( )" : "", glob, padded && left ? "*( )" : "");
    const bool fits = strlen(got) >= width && fnmatch(whole, got, FNM_EXTMATCH) == 0;
    free(whole);
    return fits;
}

static const char *sign_glob(const char *conversion, real value) {
    const bool plus = strchr(conversion, '+');
    return isnan(value) ? (plus ? "[-+]" : "?(-)") : signbit(value) ? "-" : plus ? "[+]" : "";
}

static bool is_special(const char *got, const char *conversion, real value) {
    static const char *const words[2][2] = {{"inf?(inity)", "INF?(INITY)"},
                                            {"nan?([(]*[)])", "NAN?([(]*[)])"}};
    char *glob = format("%s%s", sign_glob(conversion, value),
                        words[isnan(value) != 0][isupper(letter_of(conversion)) != 0]);
    const bool right = fills_field(got, conversion, glob);
    free(glob);
    return right;
}

/* The first digit is the implementation's choice, and so are trailing zeros where there is no precision. The
 * value must be one that needs no rounding. */
static bool is_hexadecimal(const char *got, const char *conversion, real value) {
    const bool upper = letter_of(conversion) == 'A';
    const char *digit = upper ? "[0-9A-F]" : "[0-9a-f]", *precision = strchr(conversion, '.');
    struct text glob = {0};
    text_add(&glob, "%s0%c%s", sign_glob(conversion, value), upper ? 'X' : 'x', digit);
    text_add(&glob, precision ? "." : "?(.+(%s))", digit);
    for (long d = precision ? strtol(precision + 1, NULL, 10) : 0; d > 0; d--)
        text_add(&glob, "%s", digit);
    text_add(&glob, "%c%s", upper ? 'P' : 'p', value == 0 ? "[+]0" : "[-+]@(0|[1-9]*([0-9]))");
    const bool right = fills_field(got, conversion, glob.data) && strtold(got, NULL) == value;
    free(glob.data);
    return right;
}

bool field_is_right(const char *got, const char *conversion, enum type type, real value) {
    if (!isfinite(value))
        return is_special(got, conversion, value);
    if (tolower(letter_of(conversion)) == 'a')
        return is_hexadecimal(got, conversion, value);
    /* The way in which a decimal tie is rounded is not specified. */
    return has_text(got, conversion, type, value) ||
           (type_info[type].is_float && value != 0 &&
            (has_text(got, conversion, type, nextafter((double)value, INFINITY)) ||
             has_text(got, conversion, type, nextafter((double)value, -INFINITY))));
}
