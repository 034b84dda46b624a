#include "harness/check/builtins.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

static const char inexact[] =
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi cross degrees "
    "distance dot erf erfc exp exp10 exp2 expm1 hypot length lgamma "
    "lgamma_r log log10 log1p log2 mad mix normalize pow pown powr radians rootn rsqrt sin sincos sinh sinpi "
    "smoothstep tan tanh tanpi tgamma ";

/* Most limits are between 2 and 5 ulps, and results seldom reach them. */
enum { NUDGE_ULPS = 2 };

bool is_unbounded_builtin(const char *name) {
    return starts_with(name, "native_") || starts_with(name, "half_") || starts_with(name, "fast_");
}

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Whether a type stands before the name, which is then being declared. */
static bool is_declared(const char *text, const char *name) {
    const char *end = name;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && is_name_character(start[-1]))
        start--;
    size_t length = (size_t)(end - start);
    return length > 0 && strncmp(start, "return", length) != 0 && strncmp(start, "else", length) != 0;
}

/* The next call at or after `at`, and the length of its name; NULL if there is none. */
static const char *next_call(const char *text, const char *at, size_t *length) {
    for (; *at; at += *length ? *length : 1) {
        for (*length = 0; is_name_character(at[*length]);)
            ++*length;
        if (*length == 0 || *length > 24 || at[*length + strspn(at + *length, " \t\n")] != '(')
            continue;
        char *word = format(" %.*s ", (int)*length, at);
        bool listed = strstr(inexact, word) || is_unbounded_builtin(at);
        free(word);
        if (listed && !is_declared(text, at))
            return at;
    }
    return NULL;
}

struct strings inexact_builtins(const char *text) {
    struct strings names = {0};
    size_t length = 0;
    for (const char *at = text; (at = next_call(text, at, &length)); at += length) {
        char *name = format("%.*s", (int)length, at);
        if (!strings_contain(&names, name))
            strings_add(&names, name);
        free(name);
    }
    return names;
}

/* sin(x) becomes (sin(x) * 1.0000002). */
char *with_nudged_builtins(const char *text, int precision, uint64_t seed) {
    struct text nudged = {0};
    int *open_calls = NULL, depth = 0; /* the depth of brackets at which each began */
    size_t open_count = 0, length = 0;
    const char *call = next_call(text, text, &length);
    for (const char *at = text; *at; at++) {
        if (at == call) {
            text_add(&nudged, "(");
            APPEND(open_calls, open_count, depth);
            call = next_call(text, at + length, &length);
        }
        text_add_bytes(&nudged, at, 1);
        depth += (*at == '(') - (*at == ')');
        if (*at == ')' && open_count > 0 && open_calls[open_count - 1] == depth) {
            struct random random = random_at(seed, (uint64_t)(at - text));
            double size = ldexp(NUDGE_ULPS * random_uniform(&random, 0.5, 1), 1 - precision);
            text_add(&nudged, " * %a)", random_below(&random, 2) ? 1 + size : 1 - size);
            open_count--;
        }
    }
    free(open_calls);
    return text_take(&nudged);
}
