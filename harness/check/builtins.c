#include "harness/check/builtins.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/source/promote.h"

#define ALIAS "clgauge_"

static const char inexact[] =
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi cross degrees "
    "distance dot erf erfc exp exp10 exp2 expm1 hypot length lgamma "
    "lgamma_r log log10 log1p log2 mad mix normalize pow pown powr radians rootn rsqrt sin sincos sinh sinpi "
    "smoothstep tan tanh tanpi tgamma ";

/* Most limits are between 2 and 5 ulps, and results seldom reach them. */
enum { NUDGE_ULPS = 2 };

static bool is_listed(const char *list, const char *name) {
    char *word = format(" %s ", name);
    bool listed = strstr(list, word);
    free(word);
    return listed;
}

bool is_unbounded_builtin(const char *name) {
    static const char coarse[] = " cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan ";
    const char *list = starts_with(name, "native_") || starts_with(name, "half_") ? coarse
                       : starts_with(name, "fast_") ? " distance length normalize "
                                                    : NULL;
    return list && is_listed(list, strchr(name, '_') + 1);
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
        char *word = format("%.*s", (int)*length, at);
        bool listed = is_listed(inexact, word) || is_unbounded_builtin(word);
        free(word);
        if (listed && !is_declared(text, at))
            return at;
    }
    return NULL;
}

static struct strings inexact_builtins(const char *text) {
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

/* Promotion keeps only what the kernel uses, but makes native_sin a sin. As a function of the file's own,
 * under another name, it survives. */
static char *with_aliases(const char *source, const struct strings *names) {
    struct text text = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (is_unbounded_builtin(name))
            text_add(&text, "#define %s " ALIAS "%s\nfloat %s(float x) { return x; }\n", name, name, name);
    }
    text_add(&text, "%s", source);
    return text_take(&text);
}

void add_inexact_builtins(const struct program *program, const char *kernel, struct strings *names) {
    struct strings in_file = inexact_builtins(program->text);
    struct source source = program->source;
    char *aliased = with_aliases(source.text, &in_file);
    source.text = aliased;
    struct promotion promotion = {0};
    struct error ignored;
    const bool promoted = promote(&source, kernel, &promotion, &ignored);
    struct strings used = inexact_builtins(promoted ? promotion.text : program->text);
    for (size_t i = 0; promoted && i < in_file.count; i++) {
        char *alias = format(ALIAS "%s ", in_file.items[i]);
        if (strstr(promotion.text, alias))
            strings_add(&used, in_file.items[i]);
        free(alias);
    }
    for (size_t i = 0; i < used.count; i++)
        if (!strings_contain(names, used.items[i]))
            strings_add(names, used.items[i]);
    promotion_free(&promotion);
    strings_free(&used);
    strings_free(&in_file);
    free(aliased);
}
