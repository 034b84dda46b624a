#include "harness/casefile/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"

enum { MOST_LISTED = 256, LINE_WIDTH = 100 };

char *write_data_file(const char *directory, const char *stem, const void *bytes, size_t size,
                      struct error *error) {
    char *name = format("%s-%012" PRIx64 ".bin", stem, digest_values(U8, bytes, size, 0) >> 16);
    char *path = format("%s/%s", directory, name);
    const bool ok = write_file(path, bytes, size, error);
    free(path);
    if (ok)
        return name;
    free(name);
    return NULL;
}

size_t period_of(enum type type, const void *values, size_t count, size_t most) {
    const size_t size = (size_t)type_info[type].size;
    for (size_t period = 1; period <= most && 2 * period < count; period++)
        if (memcmp(values, (const char *)values + period * size, (count - period) * size) == 0)
            return period;
    return count;
}

bool has_payload(enum type type, const void *values, size_t count) {
    const uint64_t sign = UINT64_C(1) << (8 * type_info[type].size - 1);
    for (size_t i = 0; type_info[type].is_float && i < count; i++) {
        const uint64_t bits = load_bits(type, values, i);
        if (isnan(value_of(type, bits)) && (bits & ~sign) != bits_of(type, NAN))
            return true;
    }
    return false;
}

/* Starts a new line after `ending` unless `word` fits on this one. */
static void add_word(struct text *text, const char *word, const char *ending, const char *prefix) {
    const char *line = memrchr(text->data, '\n', text->length);
    const size_t column = (size_t)(text->data + text->length - (line ? line + 1 : text->data));
    if (column + strlen(word) + 3 > LINE_WIDTH && column > strlen(prefix))
        text_add(text, "%s\n%s", ending, prefix);
    text_add(text, " %s", word);
}

void add_comment(struct text *text, const char *prefix, const char *comment) {
    struct strings lines = strings_split(comment, "\n");
    for (size_t l = 0; l < lines.count; l++) {
        char *line = printable(lines.items[l]);
        for (char *at = line; *at; at++)
            if (starts_with(at, "*/") || starts_with(at, "/*") || starts_with(at, "??"))
                at[1] = '_';
        struct strings words = strings_split(line, " ");
        text_add(text, "%s", prefix);
        for (size_t w = 0; w < words.count; w++)
            add_word(text, words.items[w], "", prefix);
        text_add(text, "\n");
        strings_free(&words);
        free(line);
    }
    strings_free(&lines);
}

/* One call of case_write. */
struct writing {
    struct case_writer *writer;
    const struct case_file *file;
    struct text *text;
    struct error *error;
};

static void add_list(struct text *text, struct shape shape, const void *values, size_t count) {
    const struct layout *layout = shape.layout;
    for (size_t i = 0; i < count;) {
        const enum type type = shape_type_at(shape, i);
        uint64_t bits = 0;
        do {
            const uint64_t stored = load_bits(shape.type, values, i);
            bits |= layout ? layout_scalar(layout, layout_slot_at(layout, i), stored) : stored;
            i++;
        } while (layout && layout_slot_at(layout, i)->shift);
        const real value = value_of(type, bits);
        char *word = isnan(value) && bits >> (8 * type_info[type].size - 1) ? duplicate("-nan")
                     : !type_info[type].is_float && value > 0xffff          ? format("0x%" PRIx64, bits)
                                                                            : value_text(type, value);
        add_word(text, word, " \\", "   ");
        free(word);
    }
}

static bool add_data_file(const struct writing *writing, struct shape shape, const void *values) {
    struct case_writer *writer = writing->writer;
    void *bytes = shape.layout ? shape_pack(shape, values) : NULL;
    const size_t size = bytes ? shape_bytes(shape) : shape_values(shape) * (size_t)type_info[shape.type].size;
    char *name =
        write_data_file(writer->directory, writer->stem, bytes ? bytes : values, size, writing->error);
    free(bytes);
    if (!name)
        return false;
    text_add(writing->text, " file %s", name);
    strings_adopt(&writer->data_files, name);
    return true;
}

/* The name of a file that contents_stored put into the writer's directory; else NULL. */
static const char *stored_name(const struct case_writer *writer, const struct contents *contents) {
    char *start = format("%s/data-", writer->directory);
    const bool is_there = contents->path && starts_with(contents->path, start);
    free(start);
    return is_there ? contents->path + strlen(writer->directory) + 1 : NULL;
}

static bool add_values(const struct writing *writing, const struct contents *contents, size_t index) {
    const struct shape shape = contents->shape;
    const char *stored = stored_name(writing->writer, contents);
    if (stored) {
        text_add(writing->text, " file %s", stored);
        return true;
    }
    void *values = contents_values(writing->file, contents, index, 0, writing->error);
    if (!values)
        return false;
    const size_t count = shape_values(shape);
    size_t period = shape.length > 1 ? period_of(shape.type, values, count, MOST_LISTED) : count;
    if (shape.layout && period % (size_t)shape.width)
        period = smaller(period * (size_t)shape.width, count);
    bool ok = true;
    if ((period <= MOST_LISTED || writing->writer->lists_all) && !has_payload(shape.type, values, period)) {
        text_add(writing->text, "%s", period < count ? " repeat" : "");
        add_list(writing->text, shape, values, period);
    } else {
        ok = add_data_file(writing, shape, values);
    }
    free(values);
    return ok;
}

static void add_number(struct text *text, bool is_float, real number) {
    char *shortest = format("%.9g", (double)number);
    if (!is_float)
        text_add(text, " %.0Lf", number);
    else if (strtod(shortest, NULL) == (double)number)
        text_add(text, " %s", shortest);
    else
        text_add(text, " %a", (double)number);
    free(shortest);
}

static bool add_fill(const struct writing *writing, const struct contents *contents, size_t index) {
    static const char *const words[] = {
        [FILL_NULL] = "NULL", [FILL_RANDOM] = "random", [FILL_UNIFORM] = "uniform", [FILL_RANGE] = "range",
        [FILL_FROM] = "from", [FILL_ORACLE] = "oracle", [FILL_UNSET] = "unset"};
    const enum fill fill = contents->fill;
    if (fill == FILL_LIST || fill == FILL_FILE)
        return add_values(writing, contents, index);
    text_add(writing->text, " %s", words[fill]);
    for (size_t i = 0; i < 2 && (fill == FILL_UNIFORM || fill == FILL_RANGE); i++)
        add_number(writing->text, type_info[contents->shape.type].is_float || contents->shape.layout,
                   contents->numbers[i]);
    if (fill == FILL_FROM)
        text_add(writing->text, " \"%s\" %zu", writing->file->tests[contents->from_test].name,
                 contents->from_argument);
    return true;
}

static void add_kind_and_type(struct text *text, const struct argument *argument, struct shape shape) {
    const enum argument_kind kind = argument->kind;
    const bool is_lone = kind == ARGUMENT_VALUE && shape.length == 1;
    shape.image = (struct image){0};
    char *type = shape_text(shape);
    if (!is_lone)
        text_add(text, " %s", argument_words[kind]);
    if (kind == ARGUMENT_SAMPLER)
        add_sampler_words(text, argument->sampler);
    else if (kind == ARGUMENT_ALIAS)
        text_add(text, " %zu%s%.0zu", argument->alias, argument->alias_offset ? " offset " : "",
                 argument->alias_offset);
    else
        text_add(text, " %.*s", (int)strcspn(type, is_lone || kind == ARGUMENT_IMAGE ? "[" : ""), type);
    free(type);
}

static void add_unset(struct text *text, const struct contents *contents) {
    for (size_t r = 0; r < contents->unset_count; r++) {
        char *range =
            format("%s%zu-%zu", r ? "" : "unset ", contents->unset[r].first, contents->unset[r].last);
        add_word(text, range, " \\", "   ");
        free(range);
    }
}

static bool add_line(const struct writing *writing, const char *key, const struct argument *argument,
                     const struct contents *contents, size_t index) {
    struct text *text = writing->text;
    const bool has_type = contents != &argument->recorded;
    if (contents->fill == FILL_ABSENT)
        return true;
    text_add(text, "%s: %zu", key, index);
    if (has_type)
        add_kind_and_type(text, argument, contents->shape);
    const bool ok = (contents->fill == FILL_NULL && argument->kind != ARGUMENT_BUFFER) ||
                    add_fill(writing, contents, index);
    add_unset(text, contents);
    if (contents->tolerance.kind != TOLERANCE_NONE) {
        text_add(text, " tolerance");
        add_number(text, true, contents->tolerance.amount);
        text_add(text, "%s", tolerance_units[contents->tolerance.kind]);
    }
    if (has_type && argument->kind == ARGUMENT_IMAGE)
        add_image_words(text, &contents->shape.image);
    text_add(text, "\n");
    return ok;
}

static void add_printed(struct text *text, const char *printed) {
    do {
        size_t length = strcspn(printed, "\n");
        length += printed[length] != '\0';
        text_add(text, "expect_printf: ");
        add_escaped(text, printed, length);
        text_add(text, "\n");
        printed += length;
    } while (*printed);
}

static void add_key(struct text *text, const char *key, const char *value) {
    if (value && *value)
        text_add(text, "%s: %s\n", key, value);
}

static void add_sizes(struct text *text, const char *key, const size_t *sizes) {
    if (sizes[0] || sizes[1] || sizes[2])
        text_add(text, "%s: %zu %zu %zu\n", key, sizes[0], sizes[1], sizes[2]);
}

static bool add_test(const struct writing *writing, const struct case_test *test) {
    const struct launch *launch = &test->launch;
    struct text *text = writing->text;
    text_add(text, strchr(test->name, '#') ? "\n[test]\nname: \"%s\"\n" : "\n[test]\nname: %s\n", test->name);
    add_key(text, "kernel_name", launch->kernel);
    add_key(text, "reference_kernel", launch->reference_kernel);
    add_key(text, "expect_test_fail", launch->expect_failure ? "true" : NULL);
    text_add(text, "dimensions: %u\n", launch->dimensions);
    add_sizes(text, "global_size", launch->global);
    add_sizes(text, "local_size", launch->local);
    add_key(text, "local_size", launch->has_local_size && !launch->local[0] ? "NULL" : NULL);
    add_sizes(text, "global_offset", launch->offset);
    bool ok = true;
    for (size_t i = 0; ok && i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        ok = add_line(writing, "arg_in", argument, &argument->in, i) &&
             add_line(writing, "arg_out", argument, &argument->out, i) &&
             add_line(writing, "arg_recorded", argument, &argument->recorded, i);
    }
    if (test->printed)
        add_printed(text, test->printed);
    return ok;
}

static void add_config(struct text *text, const struct case_file *file) {
    text_add(text, "\n[config]\n");
    add_key(text, "name", file->name);
    add_key(text, "recorded_on", file->recorded_on);
    add_key(text, "build_options", file->build_options);
    if (file->least_c_version)
        text_add(text, "clc_version_min: %d\n", file->least_c_version / 10);
    if (file->most_c_version)
        text_add(text, "clc_version_max: %d\n", file->most_c_version / 10);
    add_key(text, "platform_regex", file->platform_regex);
    add_key(text, "device_regex", file->device_regex);
    add_key(text, "require_platform_extensions", file->platform_extensions);
    add_key(text, "require_device_extensions", file->device_extensions);
    add_key(text, "need_image_support", file->needs_images ? "true" : NULL);
    add_key(text, "expect_build_fail", file->expect_build_failure ? "true" : NULL);
}

/* Without #line, so that a build log points into the new file, and without runs of blank lines. */
static void add_code(struct text *text, const char *code, const char *end) {
    for (size_t length; code < end; code += length + 1) {
        length = smaller(strcspn(code, "\n"), (size_t)(end - code));
        const bool repeats_blank = length == 0 && starts_with(text->data + text->length - 2, "\n\n");
        if (!repeats_blank && !starts_with(code, "#line "))
            text_add(text, "%.*s\n", (int)length, code);
    }
}

static void add_source(struct text *text, const char *source) {
    for (struct span header; find_header(source, &header) && header.start;
         source = strstr(header.end, "*/") + strlen("*/"))
        add_code(text, source, header.start - strlen("/*!"));
    add_code(text, source, source + strlen(source));
}

bool case_write(struct case_writer *writer, const struct case_file *file, struct error *error) {
    const struct writing writing = {writer, file, &writer->header, error};
    if (writer->header.length == 0) {
        text_add(&writer->header, "/*!\n");
        add_comment(&writer->header, "#", writer->comment ? writer->comment : "");
        add_config(&writer->header, file);
    }
    for (size_t *t = &writer->tests_written; *t < file->test_count; ++*t)
        if ((!writer->chosen || writer->chosen[*t]) && !add_test(&writing, &file->tests[*t]))
            return false;
    struct text text = {0};
    text_add(&text, "%s!*/\n\n", writer->header.data);
    add_source(&text, file->source);
    char *path = format("%s/%s.cl", writer->directory, writer->stem);
    const bool ok = write_file(path, text.data, text.length, error);
    free(path);
    free(text.data);
    return ok;
}

void case_writer_clear(struct case_writer *writer) {
    free(text_take(&writer->header));
    writer->tests_written = 0;
    strings_free(&writer->data_files);
}
