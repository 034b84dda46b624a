#include "harness/check/builtins.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/instrument.h"

static const char inexact[] =
    "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi cross degrees "
    "distance dot erf erfc exp exp10 exp2 expm1 hypot length lgamma lgamma_r log log10 log1p log2 mad mix "
    "normalize pow pown powr radians rootn rsqrt sin sincos sinh sinpi smoothstep tan tanh tanpi tgamma";

bool is_unbounded_builtin(const char *name) {
    static const char coarse[] = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan";
    const char *list = starts_with(name, "native_") || starts_with(name, "half_") ? coarse
                       : starts_with(name, "fast_") ? "distance length normalize"
                                                    : NULL;
    return list && word_among(strchr(name, '_') + 1, list);
}

bool is_inexact_builtin(const char *name) {
    return word_among(name, inexact) || is_unbounded_builtin(name);
}

static bool is_cooperative(const char *name) {
    return word_among(name, "local __local") || starts_with(name, "atom") || strstr(name, "barrier") ||
           strstr(name, "work_group_") || strstr(name, "sub_group_");
}

/* Those that the source defines itself do not count. */
static void add_words(const struct program *program, const char *start, const char *end,
                      bool (*wanted)(const char *), bool called, struct strings *words) {
    for (struct token token = first_token(start); token.start < end; token = next_token(token)) {
        if (token.kind != TOKEN_WORD || (called && *next_token(token).start != '('))
            continue;
        char *word = token_text(token);
        if (wanted(word) && !strings_contain(words, word) &&
            !json_object_get(program->tree.items_by_name, word))
            strings_add(words, word);
        free(word);
    }
}

static void add_words_of(const struct program *program, const char *kernel, bool (*wanted)(const char *),
                         bool called, struct strings *words) {
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    for (size_t i = 0; i < code.item_count; i++)
        add_words(program, code.tree->text + code.items[i].start, code.tree->text + code.items[i].end, wanted,
                  called, words);
    if (!code.kernel)
        add_words(program, program->text, strchr(program->text, '\0'), wanted, called, words);
    free(code.items);
}

void add_inexact_builtins(const struct program *program, const char *kernel, struct strings *names) {
    add_words_of(program, kernel, is_inexact_builtin, true, names);
}

static bool is_for_sub_groups(const char *name) {
    return strstr(name, "sub_group");
}

bool kernel_has_word(const struct program *program, const char *kernel, bool (*wanted)(const char *)) {
    struct strings words = {0};
    add_words_of(program, kernel, wanted, false, &words);
    const bool found = words.count > 0;
    strings_free(&words);
    return found;
}

bool kernel_has_sub_groups(const struct program *program, const char *kernel) {
    struct strings words = {0};
    if (program->text && strstr(program->text, "sub_group"))
        add_words_of(program, kernel, is_for_sub_groups, true, &words);
    const bool found = words.count > 0;
    strings_free(&words);
    return found;
}

static bool draws_ticket(const char *start, const char *end) {
    bool starts_statement = true;
    struct token before = {0};
    for (struct token token = first_token(start); token.kind != TOKEN_END && token.start < end;
         token = next_token(token)) {
        while (starts_directive(token))
            token = find_directive(token).after;
        if (!starts_statement &&
            token_is(token,
                     "atomic_inc atomic_dec atomic_add atomic_sub atom_inc atom_dec atom_add atom_sub "
                     "atomic_fetch_add atomic_fetch_sub atomic_fetch_add_explicit atomic_fetch_sub_explicit"))
            return true;
        const bool ends_cast = before.start && token_is(before, "int uint long ulong size_t unsigned");
        starts_statement = token_is(token, "; { } : else do") || (token_is(token, ")") && !ends_cast);
        before = token;
    }
    return false;
}

bool kernel_draws_tickets(const struct program *program, const char *kernel) {
    if (!program->text || !strstr(program->text, "atom"))
        return false;
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    bool draws = !code.kernel && draws_ticket(program->text, strchr(program->text, '\0'));
    for (size_t i = 0; i < code.item_count; i++)
        draws |= draws_ticket(code.tree->text + code.items[i].start, code.tree->text + code.items[i].end);
    free(code.items);
    return draws;
}

bool kernel_cooperates(const struct program *program, const char *kernel) {
    return kernel_has_word(program, kernel, is_cooperative);
}

static bool is_inexact_sampler(const char *name) {
    return word_among(name, "CLK_FILTER_LINEAR CLK_NORMALIZED_COORDS_TRUE");
}

bool samples_inexactly(const struct program *program, const struct case_test *test) {
    bool does = kernel_has_word(program, test->launch.kernel, is_inexact_sampler);
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        does |= a->kind == ARGUMENT_SAMPLER && (a->sampler.linear || a->sampler.normalized);
    return does;
}

static bool is_image_read(const char *name) {
    return word_among(name, "read_imagef read_imagei read_imageui");
}

static bool is_unusual_image(const char *name) {
    return word_among(name, "read_write __read_write") || strstr(name, "depth_t") || strstr(name, "msaa_t");
}

bool reads_plain_images(const struct program *program, const struct case_test *test) {
    struct strings unusual = {0};
    if (!strstr(program->text, "read_image"))
        return false;
    add_words(program, program->text, strchr(program->text, '\0'), is_unusual_image, false, &unusual);
    const bool does = !unusual.count && kernel_has_word(program, test->launch.kernel, is_image_read);
    strings_free(&unusual);
    return does;
}

static bool is_addressing(const char *name) {
    return starts_with(name, "CLK_ADDRESS_") && strcmp(name, "CLK_ADDRESS_NONE") != 0;
}

static bool is_no_addressing(const char *name) {
    return strcmp(name, "CLK_ADDRESS_NONE") == 0;
}

bool samples_unclamped(const struct program *program, const struct case_test *test) {
    bool without = kernel_has_word(program, test->launch.kernel, is_no_addressing),
         with = kernel_has_word(program, test->launch.kernel, is_addressing);
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        if (a->kind == ARGUMENT_SAMPLER)
            *(a->sampler.addressing == ADDRESS_NONE ? &without : &with) = true;
    return without && !with;
}

bool helper_has_barrier(const struct program *program, const char *kernel) {
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    bool found = false;
    EACH_NODE(node, &code) {
        const bool is_own = code.kernel && node->start >= code.kernel->start && node->end <= code.kernel->end;
        found |= !is_own && is_builtin_call(node) &&
                 token_is(node_name(code.tree, node), "barrier work_group_barrier");
    }
    free(code.items);
    return found;
}

bool kernel_rounds_to_integers(const struct program *program, const char *kernel) {
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    bool found = false;
    EACH_NODE(node, &code) {
        found |= converts_to_integer(code.tree, node);
    }
    free(code.items);
    return found;
}
