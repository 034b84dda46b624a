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

static void add_list(struct text *text, enum type type, const void *values, size_t count) {
    const uint64_t sign = UINT64_C(1) << (8 * type_info[type].size - 1);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = load_bits(type, values, i);
        const real value = value_of(type, bits);
        char *word = isnan(value) && (bits & sign)                 ? duplicate("-nan")
                     : !type_info[type].is_float && value > 0xffff ? format("0x%" PRIx64, bits)
                                                                   : value_text(type, value);
        add_word(text, word, " \\", "   ");
        free(word);
    }
}

static bool add_values(const struct writing *writing, const struct contents *contents, size_t index,
                       bool is_buffer) {
    const enum type type = contents->shape.type;
    const size_t count = shape_values(contents->shape);
    void *values = contents_values(writing->file, contents, index, 0, writing->error);
    if (!values)
        return false;
    const size_t period = is_buffer ? period_of(type, values, count, MOST_LISTED) : count;
    bool ok = true;
    if (!is_buffer || (period <= MOST_LISTED && !has_payload(type, values, period))) {
        text_add(writing->text, "%s", period < count ? " repeat" : "");
        add_list(writing->text, type, values, period);
    } else {
        struct case_writer *writer = writing->writer;
        char *name = write_data_file(writer->directory, writer->stem, values,
                                     count * (size_t)type_info[type].size, writing->error);
        ok = name != NULL;
        if (ok) {
            text_add(writing->text, " file %s", name);
            strings_adopt(&writer->data_files, name);
        }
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

static bool add_fill(const struct writing *writing, const struct contents *contents, size_t index,
                     enum argument_kind kind) {
    static const char *const words[] = {
        [FILL_NULL] = "NULL",   [FILL_RANDOM] = "random", [FILL_UNIFORM] = "uniform",
        [FILL_RANGE] = "range", [FILL_FROM] = "from",     [FILL_ORACLE] = "oracle"};
    const enum fill fill = contents->fill;
    if (fill == FILL_LIST || fill == FILL_FILE)
        return add_values(writing, contents, index, kind == ARGUMENT_BUFFER);
    if (kind != ARGUMENT_LOCAL)
        text_add(writing->text, " %s", words[fill]);
    for (size_t i = 0; i < 2 && (fill == FILL_UNIFORM || fill == FILL_RANGE); i++)
        add_number(writing->text, type_info[contents->shape.type].is_float, contents->numbers[i]);
    if (fill == FILL_FROM)
        text_add(writing->text, " \"%s\" %zu", writing->file->tests[contents->from_test].name,
                 contents->from_argument);
    return true;
}

static bool add_line(const struct writing *writing, const char *key, const struct contents *contents,
                     size_t index, enum argument_kind kind) {
    if (contents->fill == FILL_ABSENT)
        return true;
    char *shape = shape_text(contents->shape);
    if (kind == ARGUMENT_VALUE)
        text_add(writing->text, "%s: %zu %.*s", key, index, (int)strcspn(shape, "["), shape);
    else
        text_add(writing->text, "%s: %zu %s %s", key, index, kind == ARGUMENT_LOCAL ? "local" : "buffer",
                 shape);
    free(shape);
    const bool ok = add_fill(writing, contents, index, kind);
    if (contents->tolerance.kind != TOLERANCE_NONE) {
        text_add(writing->text, " tolerance");
        add_number(writing->text, true, contents->tolerance.amount);
        text_add(writing->text, "%s", tolerance_units[contents->tolerance.kind]);
    }
    text_add(writing->text, "\n");
    return ok;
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
        ok = add_line(writing, "arg_in", &argument->in, i, argument->kind) &&
             add_line(writing, "arg_out", &argument->out, i, argument->kind);
    }
    return ok;
}

static void add_config(struct text *text, const struct case_file *file) {
    text_add(text, "\n[config]\n");
    add_key(text, "name", file->name);
    add_key(text, "build_options", file->build_options);
    if (file->least_c_version)
        text_add(text, "clc_version_min: %d\n", file->least_c_version / 10);
    if (file->most_c_version)
        text_add(text, "clc_version_max: %d\n", file->most_c_version / 10);
    add_key(text, "platform_regex", file->platform_regex);
    add_key(text, "device_regex", file->device_regex);
    add_key(text, "require_platform_extensions", file->platform_extensions);
    add_key(text, "require_device_extensions", file->device_extensions);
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
