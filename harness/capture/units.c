/* Units that were linked follow each other in one text. Each keeps its macros, types and static names to
 * itself, and what several of them define alike, as from a shared header, is compiled once. */
#include "harness/capture/units.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/types.h"
#include "harness/source/source.h"
#include "harness/source/token.h"

/* A declaration or a function at file scope. */
struct unit_item {
    const char *start, *end;
    struct token name;
    bool is_static, is_definition, is_type;
    char *words; /* its tokens between blanks; NULL if it holds a directive */
};

struct unit {
    const char *text;
    char *macros; /* options, as directives */
    struct unit_item *items;
    size_t item_count;
};

/* Of the specification's options, those that check does not know as flags and that every device takes. */
static bool is_portable(const char *option) {
    return flags_in_force(option) || starts_with(option, "-cl-std=") ||
           word_among(option, "-cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp -w");
}

static bool has_no_bearing(const char *option) {
    return starts_with(option, "-I") ||
           word_among(option, "-create-library -enable-link-options -cl-kernel-arg-info -Werror -g");
}

/* A macro's option stays one if it is for the whole text, and if a header can hold it. */
static char *sort_options(const char *options, bool is_alone, struct strings *kept,
                          struct strings *left_out) {
    struct strings all = flags_split(options);
    struct text macros = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *option = all.items[i];
        const bool is_macro = starts_with(option, "-D") || starts_with(option, "-U");
        if (is_macro &&
            (!is_alone || strpbrk(option, "#\\\"\r\n") || strstr(option, "*/") || strstr(option, "/*"))) {
            char *directive = option_macros(option);
            text_add(&macros, "%s", directive);
            free(directive);
        } else if (!has_no_bearing(option)) {
            strings_add_new(is_macro || is_portable(option) ? kept : left_out, option);
        }
    }
    strings_free(&all);
    return text_take(&macros);
}

/* `token` starts it. Returns the token after it. */
static struct token read_item(struct token token, struct unit_item *item) {
    struct text words = {0};
    const struct token first = token;
    bool has_directive = false, is_named = false, is_function = false, has_ended = false;
    *item = (struct unit_item){token.start, token.end, token, .is_definition = token_is(token, "typedef")};
    for (int depth = 0; token.kind != TOKEN_END && !has_ended;) {
        if (starts_directive(token)) {
            has_directive = true;
            token = find_directive(token).after;
            continue;
        }
        const struct token next = next_token(token);
        if (depth == 0 && !is_named && token.kind == TOKEN_WORD && !token_is(token, "__attribute__")) {
            item->is_static |= token_is(token, "static");
            item->name = token;
            is_named = token_is(next, "( [ = ; ,");
            is_function = token_is(next, "(");
        }
        item->is_definition |= token_is(token, "{ =");
        depth += token_is(token, "( { [") - token_is(token, ") } ]");
        has_ended = depth <= 0 && token_is(token, is_function ? "; }" : ";");
        text_add(&words, "%.*s ", (int)(token.end - token.start), token.start);
        item->end = token.end;
        token = next;
    }
    item->is_type = item->is_definition &&
                    (token_is(first, "typedef") || (token_is(first, "struct union enum") && !is_named));
    item->words = has_directive ? NULL : text_take(&words);
    free(words.data);
    return token;
}

static void find_items(struct unit *unit) {
    for (struct token token = first_token(unit->text); token.kind != TOKEN_END;) {
        struct unit_item item;
        if (starts_directive(token)) {
            token = find_directive(token).after;
            continue;
        }
        token = read_item(token, &item);
        APPEND(unit->items, unit->item_count, item);
    }
}

/* NULL unless it defines a type with a name. The caller frees it. */
static char *type_key(const struct unit_item *item) {
    return item->is_type && !token_is(item->name, "struct union enum")
               ? format("type %.*s", (int)(item->name.end - item->name.start), item->name.start)
               : NULL;
}

/* For each name, each type and the words of each definition: the unit that has it, or -1 for several. */
static json_t *units_having(const struct unit *units, size_t count) {
    json_t *having = json_object();
    for (size_t u = 0; u < count; u++) {
        for (size_t i = 0; i < units[u].item_count; i++) {
            char *keys[] = {token_text(units[u].items[i].name), units[u].items[i].words,
                            type_key(&units[u].items[i])};
            for (size_t k = 0; k < COUNT_OF(keys) && keys[k]; k++) {
                const json_t *before = json_object_get(having, keys[k]);
                const bool is_elsewhere = before && json_integer_value(before) != (json_int_t)u;
                json_object_set_new_nocheck(having, keys[k], json_integer(is_elsewhere ? -1 : (json_int_t)u));
            }
            free(keys[0]);
            free(keys[2]);
        }
    }
    return having;
}

static bool is_in_several(const json_t *having, const char *key) {
    return key && get_integer(having, key) < 0;
}

static char *renamings(const struct unit *unit, size_t number, const json_t *having) {
    struct strings lines = {0};
    for (size_t i = 0; i < unit->item_count; i++) {
        char *name = token_text(unit->items[i].name);
        char *line = format("#define %s %s_of_unit_%zu\n", name, name, number);
        char *type = type_key(&unit->items[i]);
        if ((unit->items[i].is_static && is_in_several(having, name)) ||
            (is_in_several(having, type) && !is_in_several(having, unit->items[i].words)))
            strings_add_new(&lines, line);
        free(type);
        free(line);
        free(name);
    }
    char *text = strings_join(&lines, "");
    strings_free(&lines);
    return text;
}

static void add_undefinitions(struct text *text, const char *defining) {
    EACH_DIRECTIVE(line, defining) {
        if (token_is(line.name, "define"))
            text_add(text, "#undef %.*s\n", (int)(line.operand.end - line.operand.start), line.operand.start);
    }
}

static void add_unit(struct text *text, const struct unit *unit, size_t number, const json_t *having) {
    char *names = renamings(unit, number, having);
    const char *copied = unit->text;
    text_add(text, "\n/* Unit %zu */\n%s%s", number, unit->macros, names);
    for (const struct unit_item *item = unit->items; item < unit->items + unit->item_count; item++) {
        if (item->is_static || !item->is_definition || !is_in_several(having, item->words))
            continue;
        const unsigned long guard = digest_values(U8, item->words, strlen(item->words), 0) >> 24;
        text_add(text, "%.*s\n#ifndef SHARED_%lX\n#define SHARED_%lX\n%.*s\n#endif\n",
                 (int)(item->start - copied), copied, guard, guard, (int)(item->end - item->start),
                 item->start);
        copied = item->end;
    }
    text_add(text, "%s\n", copied);
    add_undefinitions(text, unit->macros);
    add_undefinitions(text, names);
    add_undefinitions(text, unit->text);
    free(names);
}

static char *linked_text(struct unit *units, size_t count) {
    struct text text = {0};
    for (size_t u = 0; u < count; u++)
        find_items(&units[u]);
    json_t *having = units_having(units, count);
    for (size_t u = 0; u < count; u++) {
        add_unit(&text, &units[u], u + 1, having);
        for (size_t i = 0; i < units[u].item_count; i++)
            free(units[u].items[i].words);
        free(units[u].items);
    }
    json_decref(having);
    return text_take(&text);
}

static const char *after(const char *string, const char *end) {
    return string + smaller(strlen(string) + 1, (size_t)(end - string));
}

struct joined_units units_join(const char *bytes, size_t size) {
    const char *end = bytes + size;
    struct joined_units joined = {0};
    struct strings kept = {0}, left_out = {0};
    for (const char *options = bytes; options < end; options = after(after(options, end), end))
        joined.count += *after(options, end) != '\0';
    struct unit *units = allocate(joined.count, sizeof *units), *unit = units;
    for (const char *options = bytes; options < end; options = after(after(options, end), end)) {
        char *macros = sort_options(options, joined.count == 1, &kept, &left_out);
        if (*after(options, end))
            *unit++ = (struct unit){after(options, end), .macros = macros};
        else
            free(macros);
    }
    joined.text =
        joined.count == 1 ? format("%s%s", units->macros, units->text) : linked_text(units, joined.count);
    joined.options = strings_join(&kept, " ");
    joined.left_out = strings_join(&left_out, " ");
    for (size_t u = 0; u < joined.count; u++)
        free(units[u].macros);
    free(units);
    strings_free(&kept);
    strings_free(&left_out);
    return joined;
}

void joined_units_free(struct joined_units *joined) {
    free(joined->text);
    free(joined->options);
    free(joined->left_out);
}
