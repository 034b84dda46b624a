#include "harness/casefile/draft.h"

#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"

/* A side of 32 keeps a square matrix within a buffer of 1024. */
enum { LENGTH = 1024, SIDE = 32, GROUP = 64, COMMENT_COLUMN = 46 };

/* What a glance at a kernel's text suggests. */
struct guess {
    char *body;   /* without blanks */
    size_t group; /* work-items */
    size_t groups;
    bool is_planar, is_single; /* it asks for a second dimension; for no work-item's number at all */
    bool has_sides;            /* its integers are multiplied, as the sides of a matrix are */
};

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Where `name` stands as a whole word, after `before` and followed by `after`; or NULL. */
static const char *find_use(const char *text, const char *before, const char *name, const char *after) {
    char *use = format("%s%s%s", before, name, after);
    const size_t length = strlen(use);
    const char *at = *name ? strstr(text, use) : NULL;
    while (at && ((!*before && at > text && is_name_character(at[-1])) ||
                  (!*after && is_name_character(at[length]))))
        at = strstr(at + 1, use);
    free(use);
    return at;
}

/* Empty where a macro makes the kernel. */
static char *body_of(const char *text, const char *kernel) {
    const char *at = find_use(text, "", kernel, "(");
    at = at ? at : find_use(text, "", kernel, " (");
    at = at ? strchr(at, '{') : NULL;
    struct text body = {0};
    for (int depth = 0; at && *at && (depth += (*at == '{') - (*at == '}')) > 0; at++)
        if (!isspace((unsigned char)*at))
            text_add_bytes(&body, at, 1);
    return text_take(&body);
}

static struct guess guess_for(const struct signature *kernel, const char *text) {
    const size_t *required = kernel->group_size;
    struct guess guess = {.body = body_of(text, kernel->name),
                          .group = required[0] ? required[0] * larger(required[1], 1) * larger(required[2], 1)
                                               : GROUP};
    guess.is_planar = strstr(guess.body, "_id(1)");
    guess.is_single = *guess.body && !strstr(text, "_id");
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct parameter *parameter = &kernel->parameters[i];
        if (!parameter->is_pointer && parameter->kind == PARAMETER_NUMBER &&
            !type_info[parameter->type].is_float)
            guess.has_sides |= find_use(guess.body, "*", parameter->name, "") ||
                               find_use(guess.body, "", parameter->name, "*");
    }
    guess.groups = (LENGTH + guess.group - 1) / larger(guess.group, 1);
    return guess;
}

static bool is_named_as_output(const char *name) {
    static const char *const starts[] = {"out", "dst", "dest", "result"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        found |= strncasecmp(name, starts[i], strlen(starts[i])) == 0;
    return found;
}

static void add_line(struct text *header, char *line, const char *name, const char *remark) {
    text_add(header, "%-*s # %s%s\n", COMMENT_COLUMN, line, *name ? name : "(no name)", remark);
    free(line);
}

static void add_value(struct text *header, size_t index, const struct parameter *parameter, int count) {
    struct text line = {0};
    text_add(&line, "arg_in: %zu %s", index, parameter->type_name);
    for (int lane = 0; lane < parameter->width; lane++) {
        if (type_info[parameter->type].is_float)
            text_add(&line, " 0.75");
        else
            text_add(&line, " %d", type_info[parameter->type].size == 1 ? 1 : count);
    }
    add_line(header, text_take(&line), parameter->name, "");
}

/* An output goes without an arg_in only where the kernel is likely to set all of it. */
static void add_buffer(struct text *header, size_t index, const struct parameter *parameter,
                       const struct guess *guess) {
    const char *type = parameter->type_name, *name = parameter->name;
    const char *data = type_info[parameter->type].is_float ? "uniform 0.5 1.5" : "uniform 0 31";
    const bool by_group =
        !parameter->is_const && !guess->is_planar && find_use(guess->body, "", name, "[get_group_id(0)]=");
    const bool is_covered =
        !guess->is_single && (guess->is_planar || !guess->has_sides) && !strstr(guess->body, "barrier(");
    const size_t length = by_group ? guess->groups : guess->groups * guess->group;
    if (parameter->is_const || !(by_group || (is_covered && is_named_as_output(name))))
        add_line(header, format("arg_in: %zu buffer %s[%zu] %s", index, type, length, data), name,
                 parameter->is_const ? "" : ": drop this line if it is only written");
    if (!parameter->is_const)
        add_line(header, format("arg_out: %zu buffer %s[%zu] oracle", index, type, length), name, "");
}

static void add_argument(struct text *header, size_t index, const struct parameter *parameter,
                         const struct guess *guess) {
    if (parameter->kind == PARAMETER_IMAGE || parameter->kind == PARAMETER_SAMPLER)
        add_line(header,
                 format("arg_in: %zu %s", index, parameter->kind == PARAMETER_IMAGE ? "image" : "sampler"),
                 parameter->name, ": images and samplers are skipped");
    else if (parameter->is_pointer && parameter->space == SPACE_LOCAL)
        add_line(header,
                 format("arg_in: %zu local %s[%zu]", index,
                        parameter->kind == PARAMETER_NUMBER ? parameter->type_name : "uint16", guess->group),
                 parameter->name, "");
    else if (parameter->kind != PARAMETER_NUMBER)
        add_line(header,
                 parameter->is_pointer ? format("arg_in: %zu buffer uchar[%d] repeat 0", index, 64 * LENGTH)
                                       : format("arg_in: %zu uint4 0 0 0 0", index),
                 parameter->name, ": not numbers, so give its bytes");
    else if (parameter->is_pointer)
        add_buffer(header, index, parameter, guess);
    else
        add_value(header, index, parameter, guess->has_sides || guess->is_planar ? SIDE : LENGTH);
}

static void add_sizes(struct text *header, const struct signature *kernel, const struct guess *guess) {
    const size_t *required = kernel->group_size;
    bool has_groups = strstr(guess->body, "get_group_id(") || strstr(guess->body, "get_local_id(");
    for (size_t i = 0; i < kernel->parameter_count; i++)
        has_groups |= kernel->parameters[i].space == SPACE_LOCAL;
    if (required[1] > 1 && required[2] <= 1)
        text_add(header, "dimensions: 2\nglobal_size: %zu %zu 0\nlocal_size: %zu %zu 0\n",
                 required[0] * larger(SIDE / larger(required[0], 1), 1),
                 required[1] * larger(SIDE / required[1], 1), required[0], required[1]);
    else if (required[2] > 1)
        text_add(header, "dimensions: 3\nglobal_size: %zu %zu %zu\nlocal_size: %zu %zu %zu\n",
                 guess->groups * required[0], required[1], required[2], required[0], required[1],
                 required[2]);
    else if (guess->is_planar && !required[0])
        text_add(header, "dimensions: 2\nglobal_size: %d %d 0\n%s", SIDE, SIDE,
                 has_groups ? "local_size: 8 8 0\n" : "");
    else if (required[0] || has_groups)
        text_add(header, "global_size: %zu 0 0\nlocal_size: %zu 0 0\n", guess->groups * guess->group,
                 guess->group);
    else
        text_add(header, "global_size: %d 0 0\n", guess->is_single ? 1 : guess->has_sides ? SIDE : LENGTH);
}

static void add_test(struct text *header, const struct signature *kernel, const char *text) {
    const struct guess guess = guess_for(kernel, text);
    text_add(header, "\n[test]\nname: %s\nkernel_name: %s\n", kernel->name, kernel->name);
    add_sizes(header, kernel, &guess);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        add_argument(header, i, &kernel->parameters[i], &guess);
    free(guess.body);
}

char *draft_header(const char *name, const struct signatures *signatures, const char *text) {
    struct text header = {0};
    text_add(
        &header,
        "/*!\n# Sizes and data are guesses. After oracle, 'tolerance 4 ulp' or 'tolerance 1e-5 rel' sets a "
        "limit.\n[config]\nname: %s\n",
        name);
    for (size_t i = 0; i < signatures->count; i++)
        add_test(&header, &signatures->kernels[i], text);
    text_add(&header, "!*/\n");
    return text_take(&header);
}
