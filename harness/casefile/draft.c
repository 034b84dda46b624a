#include "harness/casefile/draft.h"

#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"

/* A side of 32 keeps a square matrix within a buffer of 1024. */
enum { LENGTH = 1024, SIDE = 32, GROUP = 64, COMMENT_COLUMN = 52 };

static bool is_among(const char *name, const char *list) {
    struct strings words = strings_split(list, " ");
    bool found = false;
    for (size_t i = 0; i < words.count; i++) {
        size_t length = strlen(words.items[i]);
        found |= strncasecmp(name, words.items[i], length) == 0 && (length > 2 || !isalpha((unsigned char)name[length]));
    }
    strings_free(&words);
    return found;
}

static bool is_side(const struct parameter *parameter) {
    return !parameter->is_pointer && is_among(parameter->name, "width height row col dim w h m k nx ny lda ldb ldc");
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

/* A buffer that may be written may be read as well, unless its name says otherwise. */
static void add_buffer(struct text *header, size_t index, const struct parameter *parameter, size_t length) {
    const char *type = parameter->type_name, *name = parameter->name;
    const char *data = type_info[parameter->type].is_float ? "uniform 0.5 1.5" : "uniform 0 100";
    if (parameter->is_const || !is_among(name, "out dst dest result"))
        add_line(header, format("arg_in: %zu buffer %s[%zu] %s", index, type, length, data), name,
                 parameter->is_const ? "" : ": drop this line if it is only written");
    if (!parameter->is_const)
        add_line(header, format("arg_out: %zu buffer %s[%zu] oracle", index, type, length), name, "");
}

static void add_argument(struct text *header, size_t index, const struct parameter *parameter, size_t length,
                         size_t group, int count) {
    if (parameter->kind == PARAMETER_IMAGE || parameter->kind == PARAMETER_SAMPLER)
        add_line(header, format("arg_in: %zu %s", index, parameter->kind == PARAMETER_IMAGE ? "image" : "sampler"),
                 parameter->name, ": images and samplers are skipped");
    else if (parameter->is_pointer && parameter->space == SPACE_LOCAL)
        add_line(header,
                 format("arg_in: %zu local %s[%zu]", index,
                        parameter->kind == PARAMETER_NUMBER ? parameter->type_name : "uint16", group),
                 parameter->name, "");
    else if (parameter->kind != PARAMETER_NUMBER)
        add_line(header,
                 parameter->is_pointer ? format("arg_in: %zu buffer uchar[%zu] repeat 0", index, 64 * length)
                                       : format("arg_in: %zu uint4 0 0 0 0", index),
                 parameter->name, ": not numbers, so give its bytes");
    else if (parameter->is_pointer)
        add_buffer(header, index, parameter, length);
    else
        add_value(header, index, parameter, count);
}

static void add_test(struct text *header, const struct signature *kernel) {
    const size_t *required = kernel->group_size;
    size_t group = required[0] ? required[0] * larger(required[1], 1) * larger(required[2], 1) : GROUP;
    size_t groups = (LENGTH + group - 1) / larger(group, 1);
    bool has_sides = false, has_local = false;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        has_sides |= kernel->parameters[i].kind == PARAMETER_NUMBER &&
                     !type_info[kernel->parameters[i].type].is_float && is_side(&kernel->parameters[i]);
        has_local |= kernel->parameters[i].space == SPACE_LOCAL;
    }
    text_add(header, "\n[test]\nname: %s\nkernel_name: %s\n", kernel->name, kernel->name);
    if (required[1] > 1 || required[2] > 1)
        text_add(header, "dimensions: 3\nglobal_size: %zu %zu %zu\nlocal_size: %zu %zu %zu\n",
                 groups * required[0], required[1], required[2], required[0], required[1], required[2]);
    else if (required[0] || has_local)
        text_add(header, "global_size: %zu 0 0\nlocal_size: %zu 0 0\n", groups * group, group);
    else if (has_sides)
        text_add(header, "dimensions: 2\nglobal_size: %d %d 0\n", SIDE, SIDE);
    else
        text_add(header, "global_size: %d 0 0\n", LENGTH);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        add_argument(header, i, &kernel->parameters[i], groups * group, group, has_sides ? SIDE : LENGTH);
}

char *draft_header(const char *name, const struct signatures *signatures) {
    struct text header = {0};
    text_add(&header,
             "/*!\n# Sizes and data are guesses. After oracle, 'tolerance 4 ulp' or 'tolerance 1e-5 rel' sets a "
             "limit.\n[config]\nname: %s\n",
             name);
    for (size_t i = 0; i < signatures->count; i++)
        add_test(&header, &signatures->kernels[i]);
    text_add(&header, "!*/\n");
    return text_take(&header);
}
