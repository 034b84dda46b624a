#include "harness/check/false_alarms.h"

#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"

enum { PEEK_LINES = 12 }; /* the length of a compare-and-swap loop */

/* `old = *p;` before a compare-and-swap, or `if (x > *p)` before atomic_max: the atomic function does the
 * work, and a stale value costs only another try. A counter that is read and then raised has no such excuse.
 */
static bool is_peek(const struct alarm_site *read, const struct alarm_site *atomic) {
    static const char *const checking[] = {"_cmpxchg", "_xchg", "_compare_exchange", "_min", "_max",
                                           "_or",      "_and"};
    bool checks = false;
    for (size_t i = 0; i < COUNT_OF(checking); i++)
        checks |= strstr(atomic->instruction, checking[i]) != NULL;
    const bool retries = strstr(atomic->instruction, "xchg") != NULL;
    return checks && site_is_atomic(atomic) && !site_writes(read) && strcmp(read->file, atomic->file) == 0 &&
           read->line >= atomic->line - PEEK_LINES &&
           read->line <= atomic->line + (retries && strstr(read->instruction, "volatile") ? PEEK_LINES : 0);
}

/* As bits, of a vector with so many lanes. */
static unsigned lanes_named(const char *name, size_t length, unsigned width) {
    static const char digits[] = "0123456789abcdef", letters[] = "xyzwrgba";
    const unsigned all = (1U << width) - 1, low = (1U << (width + 1) / 2) - 1;
    const struct token word = {TOKEN_WORD, name, .end = name + length};
    if (token_is(word, "lo hi"))
        return *name == 'l' ? low : all & ~low;
    if (token_is(word, "even odd"))
        return *name == 'e' ? 0x5555 : 0xaaaa;
    const bool numbered = tolower(*name) == 's';
    const char *signs = numbered ? digits : letters;
    unsigned lanes = 0;
    for (size_t i = numbered; i < length; i++) {
        const char *found = strchr(signs, tolower(name[i]));
        if (!found)
            return all;
        lanes |= 1U << (found - signs) % (numbered ? 16 : 4);
    }
    return lanes;
}

/* The lanes that an expression such as v[i].xy or p->z takes; all if it takes the whole vector. */
static unsigned lanes_taken(const char *expression, unsigned width) {
    struct token token = first_token(expression);
    unsigned lanes = ~0U;
    for (int depth = 0; token.kind != TOKEN_END; token = next_token(token)) {
        const bool is_arrow = starts_with(token.start, "->");
        if (depth == 0 && (*token.start == '.' || is_arrow)) {
            token = next_token(is_arrow ? next_token(token) : token);
            const unsigned named = lanes_named(token.start, (size_t)(token.end - token.start), width);
            if (named != (1U << width) - 1)
                return named;
            continue;
        }
        depth += (strchr("([", *token.start) != NULL) - (strchr(")]", *token.start) != NULL);
        if (depth < 0 || (depth == 0 && token.kind == TOKEN_SIGN && !strchr(")]", *token.start)))
            break;
    }
    return lanes;
}

/* Where the site's expression starts in the text; NULL if the line is not there. */
static const char *text_at(const char *text, const struct alarm_site *site) {
    struct text directive = {0};
    add_line_directive(&directive, 0, site->file);
    const char *quoted = strchr(directive.data, '"'), *found = NULL;
    bool in_file = false;
    long number = 1;
    for (const char *line = text; !found && *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        char *rest;
        if (starts_with(line, "#line ")) {
            number = strtol(line + strlen("#line "), &rest, 10);
            in_file = starts_with(rest, " \"") ? starts_with(rest + 1, quoted) : in_file;
        } else if (number++ == site->line && in_file && site->column > 0 &&
                   (size_t)site->column <= strcspn(line, "\n")) {
            found = line + site->column - 1;
        }
    }
    free(directive.data);
    return found;
}

/* Without an optimizer, v[i].x loads the whole vector. */
static bool is_other_lane(const struct alarm *race, const struct alarm_site *read, const char *text) {
    const char *type = strstr(read->instruction, "= load ") ? strchr(read->instruction, '<') : NULL;
    const char *expression = type ? text_at(text, read) : NULL;
    if (!expression)
        return false;
    char *element;
    const unsigned width = (unsigned)smaller(strtoul(type + 1, &element, 10), 16);
    const size_t size = starts_with(element, " x double") || starts_with(element, " x i64") ? 8
                        : starts_with(element, " x half") || starts_with(element, " x i16") ? 2
                        : starts_with(element, " x i8")                                     ? 1
                                                                                            : 4;
    const struct alarm_site *write = race_other(race, read);
    return width > 1 && !strchr(write->instruction, '<') && starts_with(write->instruction, "store ") &&
           !(lanes_taken(expression, width) >> race->address / size % vector_room((int)width) & 1);
}

/* A lock, or "the last group to finish adds up": atomic functions and fences order plain accesses. */
static bool hands_over_by_atomics(const struct program *program, const char *kernel) {
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    bool has_atomic = false, has_fence = false;
    for (size_t i = 0; i < (code.kernel ? code.item_count : 1); i++) {
        const char *start = code.kernel ? code.tree->text + code.items[i].start : program->text,
                   *end = code.kernel ? code.tree->text + code.items[i].end : strchr(start, '\0');
        for (struct token token = first_token(start); token.start < end; token = next_token(token)) {
            has_atomic |= starts_with(token.start, "atomic_") || starts_with(token.start, "atom_");
            has_fence |= token_is(token, "mem_fence write_mem_fence atomic_work_item_fence");
        }
    }
    free(code.items);
    return has_atomic && has_fence;
}

bool is_between_groups(const struct alarm *race, const struct group_sample *sample) {
    const struct alarm_site *sites = race->sites;
    return sites[0].has_item && sites[1].has_item &&
           sites[0].item[2] / sample->whole.local[2] != sites[1].item[2] / sample->whole.local[2];
}

enum alarm_worth alarm_worth(const struct alarm *alarm, const struct program *program, const char *kernel,
                             const struct group_sample *sample) {
    const struct alarm_site *sites = alarm->sites;
    /* A struct may end in an array of 0 or 1 that stands for any length. Its buffer's bounds still count. */
    if (starts_with(alarm->headline, "Index (") && alarm->length <= 1)
        return ALARM_IS_FALSE;
    if (alarm->kind != ALARM_RACE)
        return ALARM_HOLDS;
    for (size_t i = 0; i < 2; i++)
        if (is_peek(&sites[i], &sites[1 - i]) || is_other_lane(alarm, &sites[i], program->text))
            return ALARM_IS_FALSE;
    return is_between_groups(alarm, sample) && hands_over_by_atomics(program, kernel) ? ALARM_IS_UNDECIDED
                                                                                      : ALARM_HOLDS;
}
