/* The sections and keys of a header. */
#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"

enum section { NO_SECTION, CONFIG = 1, TEST = 2 };
enum { LONGEST_NAME = 200 };

struct header_reader {
    struct case_file *file;
    struct lines lines;
    int line; /* that an error is about */
    enum section section;
    unsigned seen;          /* keys of this section, by their place in `keys` */
    struct launch defaults; /* of [config] */
    struct text printed;    /* of this test so far */
    json_t *names;          /* test name -> how often it has come */
};

typedef bool (*value_reader)(struct header_reader *reader, void *field, struct span value,
                             struct error *error);

static bool read_text(struct header_reader *reader, void *field, struct span value, struct error *error) {
    (void)reader;
    (void)error;
    free(*(char **)field);
    *(char **)field = span_copy(value);
    return true;
}

static bool read_kernel(struct header_reader *reader, void *field, struct span value, struct error *error) {
    read_text(reader, field, span_unquote(value), error);
    if (span_is(value, "null")) {
        free(*(char **)field);
        *(char **)field = NULL;
    }
    return true;
}

static bool read_name(struct header_reader *reader, void *field, struct span value, struct error *error) {
    struct case_file *file = reader->file;
    value = span_unquote(value);
    if (reader->section == CONFIG)
        return read_text(reader, field, value, error);
    if (span_length(value) == 0 || span_length(value) > LONGEST_NAME)
        return fail(error, "a test's name has 1 to %d characters", LONGEST_NAME);
    return read_text(reader, &file->tests[file->test_count - 1].name, value, error);
}

static bool read_truth(struct header_reader *reader, void *field, struct span value, struct error *error) {
    (void)reader;
    *(bool *)field = span_is(value, "true") || span_is(value, "1") || span_is(value, "yes");
    return *(bool *)field || span_is(value, "false") || span_is(value, "0") || span_is(value, "no") ||
           fail(error, "'%.*s' is neither true nor false", SPAN(value));
}

/* 12, 1.2 and 120 are all OpenCL C 1.2. */
static bool read_version(struct header_reader *reader, void *field, struct span value, struct error *error) {
    (void)reader;
    const size_t length = span_length(value);
    const char *minor = value.start + (length == 3 && value.start[1] == '.' ? 2 : 1);
    bool ok = (length == 2 || (length == 3 && (value.start[1] == '.' || value.start[2] == '0'))) &&
              isdigit((unsigned char)*value.start) && isdigit((unsigned char)*minor);
    *(int *)field = ok ? 100 * (*value.start - '0') + 10 * (*minor - '0') : 0;
    return ok || span_is(value, "0") || fail(error, "'%.*s' is no version; 12 is OpenCL C 1.2", SPAN(value));
}

static bool read_dimensions(struct header_reader *reader, void *field, struct span value,
                            struct error *error) {
    (void)reader;
    uint64_t count = 0;
    bool ok = span_count(value, 3, &count, error) && count > 0;
    *(unsigned *)field = (unsigned)count;
    return ok || fail(error, "there are 1, 2 or 3 dimensions, not '%.*s'", SPAN(value));
}

static struct launch *current_launch(struct header_reader *reader) {
    return reader->section == CONFIG ? &reader->defaults
                                     : &reader->file->tests[reader->file->test_count - 1].launch;
}

static bool read_sizes(struct header_reader *reader, void *field, struct span value, struct error *error) {
    struct launch *launch = current_launch(reader);
    size_t *sizes = field, count = 0;
    memset(sizes, 0, 3 * sizeof *sizes);
    launch->has_local_size |= sizes == launch->local;
    if (span_is(value, "null") && sizes != launch->global)
        return true;
    for (struct span word; span_length(word = span_word(&value)); count++) {
        uint64_t size;
        word.end -= word.end[-1] == ',';
        if (count == 3)
            return fail(error, "it takes three numbers at most");
        if (!span_count(word, (uint64_t)1 << 40, &size, error))
            return false;
        sizes[count] = size;
    }
    /* piglit always has three numbers, and one dimension unless told otherwise. */
    if (count == 2 && sizes == launch->global && sizes[1] > 0 && launch->dimensions == 0)
        launch->dimensions = 2;
    return true;
}

static bool read_source_path(struct header_reader *reader, void *field, struct span value,
                             struct error *error) {
    if (reader->file->source)
        return fail(error, "a .cl file is its own program; this key is for .program_test files");
    *(char **)field = path_beside(reader->file->path, value);
    return true;
}

static bool read_binary_path(struct header_reader *reader, void *field, struct span value,
                             struct error *error) {
    (void)reader;
    (void)value;
    (void)error;
    *(bool *)field = true;
    return true;
}

static bool read_printed(struct header_reader *reader, void *field, struct span value, struct error *error) {
    (void)field;
    text_add(&reader->printed, "%s", "");
    return add_unescaped(&reader->printed, value, error);
}

#define OF_FILE(field) CONFIG, false, offsetof(struct case_file, field)
#define OF_LAUNCH(field) CONFIG | TEST, true, offsetof(struct launch, field)

static const struct header_key {
    const char *name;
    value_reader read;
    unsigned sections;
    bool of_launch;
    size_t offset;
} keys[] = {
    {"name", read_name, CONFIG | TEST, false, offsetof(struct case_file, name)},
    {"build_options", read_text, OF_FILE(build_options)},
    {"recorded_on", read_text, OF_FILE(recorded_on)},
    {"clc_version_min", read_version, OF_FILE(least_c_version)},
    {"clc_version_max", read_version, OF_FILE(most_c_version)},
    {"platform_regex", read_text, OF_FILE(platform_regex)},
    {"device_regex", read_text, OF_FILE(device_regex)},
    {"require_platform_extensions", read_text, OF_FILE(platform_extensions)},
    {"require_device_extensions", read_text, OF_FILE(device_extensions)},
    {"program_source_file", read_source_path, OF_FILE(source_path)},
    {"program_binary_file", read_binary_path, OF_FILE(is_binary)},
    {"expect_build_fail", read_truth, OF_FILE(expect_build_failure)},
    {"need_image_support", read_truth, OF_FILE(needs_images)},
    {"kernel_name", read_kernel, OF_LAUNCH(kernel)},
    {"reference_kernel", read_kernel, OF_LAUNCH(reference_kernel)},
    {"expect_test_fail", read_truth, OF_LAUNCH(expect_failure)},
    {"dimensions", read_dimensions, OF_LAUNCH(dimensions)},
    {"global_size", read_sizes, OF_LAUNCH(global)},
    {"local_size", read_sizes, OF_LAUNCH(local)},
    {"global_offset", read_sizes, OF_LAUNCH(offset)},
    {"arg_in", NULL, TEST, false, 0},
    {"arg_out", NULL, TEST, false, 0},
    {"arg_recorded", NULL, TEST, false, 0},
    {"expect_printf", read_printed, TEST, false, 0},
};

static bool unknown_key(struct span name, struct error *error) {
    struct strings known = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(&known, keys[i].name);
    char *word = format("%.*s", SPAN(name));
    fail(error, "there is no key '%s'; did you mean %s?", word, strings_nearest(&known, word));
    free(word);
    strings_free(&known);
    return false;
}

static bool read_key(struct header_reader *reader, struct span line, struct error *error) {
    const char *colon = memchr(line.start, ':', span_length(line));
    if (!colon)
        return fail(error,
                    "'%.*s' is neither a [section] nor 'key: value'; a \\ continues a line, a # starts a "
                    "comment",
                    SPAN(line));
    struct span name = span_trim((struct span){line.start, colon});
    struct span value = span_trim((struct span){colon + 1, line.end});
    const struct header_key *key = keys;
    while (key < keys + COUNT_OF(keys) && !span_is(name, key->name))
        key++;
    if (key == keys + COUNT_OF(keys))
        return unknown_key(name, error);
    if (!(key->sections & reader->section))
        return fail(error, "%s belongs in a %s section", key->name,
                    key->sections == TEST ? "[test]" : "[config]");
    if (span_length(value) == 0)
        return key->read == read_text || fail(error, "%s has no value", key->name);
    if (!key->read)
        return argument_parse(reader->file, key->name, value, reader->line, error);
    if (reader->seen & 1U << (key - keys) && key->read != read_printed)
        return fail(error, "%s comes twice in this section", key->name);
    reader->seen |= 1U << (key - keys);
    char *target = key->of_launch ? (char *)current_launch(reader) : (char *)reader->file;
    return key->read(reader, target + key->offset, value, error) ||
           fail(error, "%s: %s", key->name, error->text);
}

/* Records are found by name: so it is made printable, and a second test of one name is numbered. */
static void name_test(struct header_reader *reader, struct case_test *test) {
    char *base = test->name ? printable(test->name) : format("test %zu", reader->file->test_count);
    free(test->name);
    test->name = duplicate(base);
    while (json_object_get(reader->names, test->name)) {
        int64_t count = get_integer(reader->names, base) + 1;
        set_integer(reader->names, base, count);
        free(test->name);
        test->name = format("%s (%d)", base, (int)count);
    }
    set_integer(reader->names, test->name, 1);
    free(base);
}

static bool check_launch(struct launch *launch, struct error *error) {
    launch->dimensions = launch->dimensions ? launch->dimensions : 1;
    for (unsigned d = 0; d < 3; d++) {
        if (d >= launch->dimensions)
            launch->global[d] = launch->local[d] = launch->offset[d] = 0;
        else if (launch->global[d] == 0 || (launch->local[0] == 0) != (launch->local[d] == 0))
            return fail(error, "this test has %u dimension%s, but its %s is 0 in dimension %u",
                        launch->dimensions, launch->dimensions > 1 ? "s" : "",
                        launch->global[d] ? "local_size" : "global_size",
                        launch->global[d] && launch->local[d] ? 1 : d + 1);
    }
    return true;
}

static bool finish_section(struct header_reader *reader, struct error *error) {
    if (reader->section != TEST)
        return true;
    struct case_test *test = &reader->file->tests[reader->file->test_count - 1];
    name_test(reader, test);
    test->printed = reader->printed.data ? text_take(&reader->printed) : NULL;
    bool ok = check_launch(&test->launch, error);
    for (size_t i = 0; ok && i < test->argument_count; i++)
        if (test->arguments[i].kind == ARGUMENT_ABSENT)
            ok = fail(error, "this test gives no argument %zu; arguments count from 0", i);
    for (size_t i = 0; ok && i < test->argument_count; i++)
        ok = test->arguments[i].kind != ARGUMENT_ALIAS || alias_is_sound(test, i, error);
    reader->line = ok ? reader->line : test->line;
    return ok;
}

static bool begin_test(struct header_reader *reader, struct error *error) {
    struct case_file *file = reader->file;
    if (file->test_count == CASE_MAX_TESTS)
        return fail(error, "a file may have %d tests at most", CASE_MAX_TESTS);
    if (file->expect_build_failure)
        return fail(error, "a program that is expected not to build can have no tests");
    struct launch launch = reader->defaults;
    launch.kernel = launch.kernel ? duplicate(launch.kernel) : NULL;
    launch.reference_kernel = launch.reference_kernel ? duplicate(launch.reference_kernel) : NULL;
    APPEND(file->tests, file->test_count, (struct case_test){.line = reader->line, .launch = launch});
    reader->section = TEST;
    return true;
}

/* Where [config] or [test] follows the program, or else the end. */
static const char *end_of_program(struct span rest) {
    while (rest.start < rest.end) {
        const char *newline = memchr(rest.start, '\n', span_length(rest));
        struct span line = span_trim((struct span){rest.start, newline ? newline : rest.end});
        if (span_is(line, "[config]") || span_is(line, "[test]"))
            return rest.start;
        rest.start = newline ? newline + 1 : rest.end;
    }
    return rest.end;
}

/* Blank lines stand for the header, so that a compiler counts as the file does. */
static bool take_program(struct header_reader *reader, bool is_binary, struct error *error) {
    struct case_file *file = reader->file;
    struct lines *lines = &reader->lines;
    if (file->source || file->source_path || file->is_binary)
        return fail(error, "this file has a program already");
    struct span program = {lines->rest.start, end_of_program(lines->rest)};
    file->is_binary = is_binary;
    if (!is_binary) {
        file->source =
            format("%*s%.*s", lines->next_number - 1, "", (int)span_length(program), program.start);
        memset(file->source, '\n', (size_t)lines->next_number - 1);
    }
    lines->next_number += line_of(program.start, program.end) - 1;
    lines->rest.start = program.end;
    return true;
}

static bool read_section(struct header_reader *reader, struct span line, struct error *error) {
    struct span name = span_trim((struct span){line.start + 1, line.end - 1});
    if (!finish_section(reader, error))
        return false;
    reader->seen = 0;
    reader->section = NO_SECTION;
    bool is_first = !reader->file->has_header;
    if (span_is(name, "program source") || span_is(name, "program binary"))
        return take_program(reader, span_is(name, "program binary"), error);
    reader->file->has_header = true;
    if (span_is(name, "test"))
        return begin_test(reader, error);
    if (!span_is(name, "config"))
        return fail(error, "there is no section [%.*s], only [config], [test] and [program source]",
                    SPAN(name));
    reader->section = CONFIG;
    return is_first || fail(error, "[config] comes once, before every [test]");
}

static bool read_block(struct header_reader *reader, struct error *error) {
    bool ok = true;
    for (struct span line; ok && lines_next(&reader->lines, &line);) {
        reader->line = reader->lines.number;
        if (span_length(line) > 1 && *line.start == '[' && line.end[-1] == ']')
            ok = read_section(reader, line, error);
        else if (span_length(line) > 0)
            ok = read_key(reader, line, error);
    }
    ok = ok && finish_section(reader, error);
    reader->section = NO_SECTION;
    return ok;
}

/* The comments of a .cl file that hold sections make one header. */
static bool read_comments(struct header_reader *reader, const char *text, struct error *error) {
    struct lines *lines = &reader->lines;
    struct span block = {text, text};
    for (int line = 1;;) {
        const char *previous = block.start;
        const bool ends = find_header(block.end, &block);
        if (!block.start)
            return true;
        reader->line = lines->next_number = line += line_of(previous, block.start) - 1;
        lines->rest = block;
        if (!ends)
            return fail(error, "the header has no end: close it with !*/");
        if (!read_block(reader, error))
            return false;
    }
}

static bool read_header(struct case_file *file, const char *text, struct error *error) {
    struct header_reader reader = {.file = file,
                                   .lines = {.rest = {text, text + strlen(text)}, .next_number = 1},
                                   .defaults = {.global = {1, 1, 1}},
                                   .names = json_object()};
    const bool ok = file->source ? read_comments(&reader, text, error) : read_block(&reader, error);
    if (!ok)
        fail(error, "%s:%d: %s", file->path, reader.line, error->text);
    free(reader.lines.text.data);
    free(reader.printed.data);
    free(reader.defaults.kernel);
    free(reader.defaults.reference_kernel);
    json_decref(reader.names);
    return ok;
}

static bool parse_program_test(struct case_file *file, const char *text, struct error *error) {
    if (!read_header(file, text, error))
        return false;
    if (!file->has_header)
        return fail(error, "%s: it has no [config] section", file->path);
    int programs = (file->source != NULL) + (file->source_path != NULL) + file->is_binary;
    return programs == 1 ||
           fail(error, "%s: it needs either program_source_file or a [program source] section", file->path);
}

bool case_parse(const char *path, const char *bytes, size_t size, struct case_file *file,
                struct error *error) {
    *file = (struct case_file){.path = duplicate(path)};
    char *text = plain_text(bytes, size, error);
    if (!text)
        return fail(error, "%s: %s", path, error->text);
    bool ok;
    if (ends_with(path, ".program_test")) {
        ok = parse_program_test(file, text, error);
        free(text);
    } else {
        file->source = text;
        ok = read_header(file, text, error);
    }
    if (!file->source_path)
        file->source_path = duplicate(path);
    return ok;
}

bool case_read(const char *path, struct case_file *file, struct error *error) {
    static const char limit[] =
        "a case file may have 64 MiB at most; 'file PATH' reads data from a file of its own";
    *file = (struct case_file){0};
    size_t size = 0;
    char *bytes = read_limited(path, CASE_MAX_FILE_BYTES, limit, &size, error);
    bool ok = bytes && case_parse(path, bytes, size, file, error);
    free(bytes);
    if (!ok || file->source || file->is_binary)
        return ok;
    bytes = read_limited(file->source_path, CASE_MAX_FILE_BYTES, limit, &size, error);
    file->source = bytes ? plain_text(bytes, size, error) : NULL;
    free(bytes);
    return file->source || fail(error, "%s: program_source_file: %s", path, error->text);
}

void contents_free(struct contents *contents) {
    free(contents->values);
    free(contents->path);
    free(contents->unset);
    free(contents->unread);
}

static void test_free(struct case_test *test) {
    for (size_t i = 0; i < test->argument_count; i++) {
        contents_free(&test->arguments[i].in);
        contents_free(&test->arguments[i].out);
        contents_free(&test->arguments[i].recorded);
    }
    free(test->printed);
    free(test->arguments);
    free(test->name);
    free(test->launch.kernel);
    free(test->launch.reference_kernel);
}

void case_free(struct case_file *file) {
    char *strings[] = {file->path,         file->source_path,         file->source,
                       file->name,         file->build_options,       file->platform_regex,
                       file->device_regex, file->platform_extensions, file->device_extensions,
                       file->first_cast,   file->recorded_on};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    for (size_t i = 0; i < file->test_count; i++)
        test_free(&file->tests[i]);
    free(file->tests);
    for (size_t i = 0; i < file->layout_count; i++) {
        layout_free(file->layouts[i]);
        free(file->layouts[i]);
    }
    free(file->layouts);
    *file = (struct case_file){0};
}
