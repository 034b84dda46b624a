/* An answer is a #define line for each value, and a last line with the numbers of the conditions that held.
 */
#include "harness/source/branches.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/source/token.h"

enum { ROOM_FOR_NUMBER = 12, ROOM_FOR_VALUE = 256 }; /* bytes of an answer */

static bool has_prefix(const char *word, const char *prefixes) {
    struct strings list = strings_split(prefixes, " ");
    bool found = false;
    for (size_t i = 0; i < list.count; i++)
        found |= starts_with(word, list.items[i]);
    strings_free(&list);
    return found;
}

static bool is_condition(struct directive line) {
    return token_is(line.name, "if ifdef ifndef elif elifdef elifndef");
}

/* What a source defines only #ifndef may be there already: max, M_PI_F, __kernel. TILE is not. */
static bool may_be_predefined(const char *name) {
    return !isupper((unsigned char)*name) ||
           has_prefix(name,
                      "CL_ CLK_ M_ FP_ FLT_ DBL_ HALF_ CHAR_ SCHAR_ UCHAR_ SHRT_ USHRT_ INT_ UINT_ LONG_ "
                      "ULONG_ HUGE_VAL MAXFLOAT INFINITY NAN NULL");
}

/* Appends the words that follow a token on its line. */
static void add_words_after(json_t *words, struct token token) {
    while (!(token = next_token(token)).starts_line)
        if (token.kind == TOKEN_WORD && !token_is(token, "defined"))
            json_array_append_new(words,
                                  json_stringn_nocheck(token.start, (size_t)(token.end - token.start)));
}

/* Lists under each macro's name the words of its definitions, and in `tested` those of the conditions. */
static void note_macros(const char *text, json_t *macros, json_t *tested) {
    EACH_DIRECTIVE(line, text) {
        if (is_condition(line))
            add_words_after(tested, line.name);
        if (!token_is(line.name, "define undef") || line.operand.kind != TOKEN_WORD)
            continue;
        char *name = token_text(line.operand);
        if (!json_object_get(macros, name))
            json_object_set_new_nocheck(macros, name, json_array());
        add_words_after(json_object_get(macros, name), line.operand);
        free(name);
    }
}

static bool tests_foreign_macro(const struct source *source) {
    json_t *macros = json_object(), *tested = json_array();
    char *options = option_macros(source->options);
    note_macros(options, macros, tested);
    json_t *given = json_copy(macros);
    note_macros(source->text, macros, tested);
    bool foreign = false;
    for (size_t i = 0; !foreign && i < json_array_size(tested); i++) {
        const char *name = json_string_value(json_array_get(tested, i));
        json_t *words = json_object_get(macros, name);
        foreign = !words || (!json_object_get(given, name) && may_be_predefined(name));
        json_array_extend(tested, words);
        json_array_clear(words);
    }
    json_decref(given);
    json_decref(tested);
    json_decref(macros);
    free(options);
    return foreign;
}

struct strings open_macros(const struct source *source) {
    json_t *macros = json_object(), *tested = json_array();
    char *options = option_macros(source->options);
    struct strings names = {0};
    note_macros(options, macros, tested);
    note_macros(source->text, macros, tested);
    for (size_t i = 0; i < json_array_size(tested); i++) {
        const char *name = json_string_value(json_array_get(tested, i));
        if (!json_object_get(macros, name) && !has_prefix(name, "_ cl_ cles_ CL_ FP_ FLT_ DBL_"))
            strings_add(&names, name);
        json_object_set_new_nocheck(macros, name, json_null());
    }
    json_decref(tested);
    json_decref(macros);
    free(options);
    return names;
}

/* The names, as keys, of the compiler's macros that code may take the value of: __OPENCL_VERSION__. */
static json_t *used_values(const char *text) {
    json_t *names = json_object();
    for (struct token token = first_token(text); token.kind != TOKEN_END; token = next_token(token)) {
        while (starts_directive(token) && !token_is(next_token(token), "define"))
            token = find_directive(token).after;
        const char *word = token.start;
        if (((starts_with(word, "__") && isupper((unsigned char)word[2])) || starts_with(word, "__clang") ||
             starts_with(word, "__opencl_c_") || starts_with(word, "cl_khr_") ||
             starts_with(word, "FP_FAST_")) &&
            !token_is(token, "__FILE__ __LINE__ __COUNTER__ __DATE__ __TIME__ __VA_ARGS__ __VA_OPT__"))
            json_object_setn_new_nocheck(names, word, (size_t)(token.end - word), json_null());
    }
    return names;
}

bool source_depends_on_device(const struct source *source) {
    json_t *values = used_values(source->text);
    const bool depends = json_object_size(values) > 0 || tests_foreign_macro(source);
    json_decref(values);
    return depends;
}

/* The answer is one string constant, whose pieces stand between the source's directives. */
char *branch_probe(const struct source *source, size_t *size) {
    struct text probe = {0};
    json_t *values = used_values(source->text);
    text_add(&probe, "#define CLGAUGE_QUOTE(x) #x\n#define CLGAUGE_VALUE(x) CLGAUGE_QUOTE(x)\n"
                     "__constant char clgauge_answer[] =\n");
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        const char *name = json_object_iter_key(at);
        text_add(&probe, "#ifdef %s\n\"#undef %s\\n#define %s \" CLGAUGE_VALUE(%s) \"\\n\"\n#endif\n", name,
                 name, name, name);
    }
    text_add(&probe, "\"\\n\"\n");
    size_t number = 0;
    EACH_DIRECTIVE(line, source->text) {
        if (is_condition(line) || token_is(line.name, "else endif define undef") ||
            token_is(line.operand, "push_macro pop_macro"))
            text_add(&probe, "%.*s\n", (int)(line.end - line.start), line.start);
        if (is_condition(line))
            text_add(&probe, "\" %zu\"\n", ++number);
    }
    *size = ROOM_FOR_NUMBER * (number + 1) + ROOM_FOR_VALUE * json_object_size(values);
    text_add(&probe,
             ";\n__kernel void " BRANCH_PROBE_KERNEL "(__global char *clgauge_out) {\n"
             "for (int clgauge_i = 0; clgauge_i < %zu && clgauge_i < sizeof clgauge_answer; clgauge_i++)\n"
             "clgauge_out[clgauge_i] = clgauge_answer[clgauge_i]; }\n",
             *size);
    json_decref(values);
    return text_take(&probe);
}

char *with_branches_fixed(const char *text, const char *answer) {
    struct text fixed = {0};
    char *numbers = strrchr(answer, '\n');
    text_add_bytes(&fixed, answer, (size_t)(numbers - answer));
    size_t number = 0, taken = strtoul(numbers, &numbers, 10);
    const char *copied = text;
    EACH_DIRECTIVE(line, text) {
        if (!is_condition(line))
            continue;
        const bool holds = ++number == taken;
        taken = holds ? strtoul(numbers, &numbers, 10) : taken;
        text_add_bytes(&fixed, copied, (size_t)(line.start - copied));
        text_add(&fixed, "#%s ", *line.name.start == 'e' ? "elif" : "if");
        add_in_place_of(&fixed, line, holds ? "1" : "0");
        copied = line.end;
    }
    text_add(&fixed, "%s", copied);
    return text_take(&fixed);
}
