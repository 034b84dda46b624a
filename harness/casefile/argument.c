/* One arg_in, arg_out or arg_recorded line: the index, the kind of argument and its type. */
#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"

const char *const argument_words[] = {
    [ARGUMENT_VALUE] = "value", [ARGUMENT_BUFFER] = "buffer",   [ARGUMENT_LOCAL] = "local",
    [ARGUMENT_IMAGE] = "image", [ARGUMENT_SAMPLER] = "sampler", [ARGUMENT_ALIAS] = "alias"};

const struct layout unknown_layout = {
    .size = 1, .type = F64, .slot_count = 1, .slots = &(struct layout_slot){.type = F64}};

bool type_parse(struct span word, struct shape *shape, struct error *error) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    static const char *const suffixes[] = {"", "2", "3", "4", "8", "16"};
    if (span_is(word, "struct") || span_is(word, "union")) {
        *shape = struct_shape(&unknown_layout, shape->length);
        return true;
    }
    struct span name = {word.start, word.start};
    while (name.end < word.end && isalpha((unsigned char)*name.end))
        name.end++;
    for (shape->type = 0; shape->type < TYPE_COUNT; shape->type++) {
        for (size_t i = 0; i < COUNT_OF(widths) && span_is(name, type_info[shape->type].cl_name); i++) {
            shape->width = widths[i];
            if (span_is((struct span){name.end, word.end}, suffixes[i]))
                return true;
        }
    }
    shape->type = U8;
    return fail(error,
                "'%.*s' is no type; there are char, uchar, short, ushort, int, uint, long, ulong, half, "
                "float, double, vectors such as float4, and the word struct for any struct",
                SPAN(word));
}

bool shape_is_allowed(struct shape shape, size_t length, struct error *error) {
    shape.length = 1;
    return length <= CASE_MAX_BUFFER_BYTES / shape_bytes(shape) ||
           fail(error, "a buffer may hold %zu GiB at most", CASE_MAX_BUFFER_BYTES >> 30);
}

static bool read_array_type(struct span *rest, struct shape *shape, struct error *error) {
    const char *open = memchr(rest->start, '[', span_length(*rest));
    const char *close = open ? memchr(open, ']', (size_t)(rest->end - open)) : NULL;
    if (!close)
        return fail(error, "a buffer needs a type and a length, as in float[1024]");
    uint64_t length;
    if (!type_parse(span_trim((struct span){rest->start, open}), shape, error) ||
        !span_count(span_trim((struct span){open + 1, close}), INT64_MAX, &length, error))
        return false;
    rest->start = close + 1;
    if (!shape_is_allowed(*shape, length, error))
        return false;
    shape->length = length;
    return length > 0 || fail(error, "a buffer cannot be empty; NULL after the type is a null pointer");
}

/* Whether the line's values suit its key. */
static bool suits_direction(const struct contents *contents, bool is_output, struct error *error) {
    const enum fill fill = contents->fill;
    if (is_output && (fill == FILL_NULL || fill == FILL_RANDOM))
        return fail(error, "an output needs its expected values, or the word oracle");
    if (is_output && (fill == FILL_UNSET || contents->unset_count))
        return fail(error, "unset belongs to an arg_in");
    if (!is_output && (fill == FILL_ORACLE || contents->tolerance.kind != TOLERANCE_NONE))
        return fail(error, "%s belongs to an arg_out", fill == FILL_ORACLE ? "oracle" : "a tolerance");
    return true;
}

static bool read_alias(struct span rest, struct argument *argument, struct error *error) {
    const struct span owner = span_word(&rest), word = span_word(&rest);
    uint64_t index, offset = 0;
    if (!span_count(owner, CASE_MAX_ARGUMENTS - 1, &index, error) ||
        (span_length(word) &&
         (!span_is(word, "offset") || !span_count(span_trim(rest), CASE_MAX_BUFFER_BYTES, &offset, error))))
        return fail(error, "write 'alias INDEX', or 'alias INDEX offset BYTES'");
    argument->alias = index;
    argument->alias_offset = offset;
    return true;
}

static bool read_by_value(struct case_file *file, struct span text, enum argument_kind *kind,
                          struct contents *contents, struct error *error) {
    struct span rest = text, word = span_word(&rest);
    contents->shape.length = 1;
    if (!(span_is(word, "value") ? read_array_type(&rest, &contents->shape, error)
                                 : type_parse(word, &contents->shape, error)) ||
        !values_parse(file, rest, contents, error) || !suits_direction(contents, false, error))
        return false;
    if (contents->fill == FILL_NULL)
        *kind = ARGUMENT_LOCAL; /* a size without a value, to OpenCL */
    return (contents->fill != FILL_FROM && contents->fill != FILL_UNSET && !contents->unset_count) ||
           fail(error, "from and unset belong to a buffer or an image");
}

static enum argument_kind kind_named(struct span word) {
    for (size_t kind = ARGUMENT_BUFFER; kind <= ARGUMENT_ALIAS; kind++)
        if (span_is(word, argument_words[kind]))
            return (enum argument_kind)kind;
    return ARGUMENT_VALUE;
}

static bool read_contents(struct case_file *file, struct span text, bool is_output, enum argument_kind *kind,
                          struct argument *argument, struct error *error) {
    struct contents *contents = is_output ? &argument->out : &argument->in;
    struct span rest = text, word = span_word(&rest);
    *kind = kind_named(word);
    if (*kind == ARGUMENT_IMAGE)
        return image_parse(file, rest, contents, error) && suits_direction(contents, is_output, error);
    if (*kind == ARGUMENT_BUFFER)
        return read_array_type(&rest, &contents->shape, error) && values_parse(file, rest, contents, error) &&
               suits_direction(contents, is_output, error);
    if (is_output && *kind == ARGUMENT_ALIAS)
        return fail(error, "an alias has an arg_in alone; the arg_out goes to the argument that it names");
    if (is_output || memchr(word.start, '[', span_length(word)))
        return fail(error, "write 'buffer TYPE[LENGTH]' after the index");
    if (*kind == ARGUMENT_VALUE)
        return read_by_value(file, text, kind, contents, error);
    contents->fill = FILL_NULL;
    contents->shape = (struct shape){U8, .width = 1};
    if (*kind != ARGUMENT_LOCAL)
        return *kind == ARGUMENT_ALIAS ? read_alias(rest, argument, error)
                                       : sampler_parse(rest, &argument->sampler, error);
    return read_array_type(&rest, &contents->shape, error) &&
           (!span_length(span_trim(rest)) || fail(error, "local memory takes no values"));
}

bool argument_lacks_layout(const struct argument *argument) {
    return argument->in.shape.layout == &unknown_layout || argument->out.shape.layout == &unknown_layout;
}

static bool lines_agree(const struct argument *argument, struct error *error) {
    const struct contents *in = &argument->in, *out = &argument->out;
    if (in->fill == FILL_ABSENT || out->fill == FILL_ABSENT || argument_lacks_layout(argument))
        return true;
    const struct image *a = &in->shape.image, *b = &out->shape.image;
    if (a->kind != b->kind || a->format.order != b->format.order || a->format.type != b->format.type ||
        memcmp(a->size, b->size, sizeof a->size) != 0)
        return fail(error, "its arg_in and its arg_out must have the same kind, size and format of image");
    if (shape_bytes(in->shape) != shape_bytes(out->shape))
        return fail(error, "its arg_in has %zu bytes, but its arg_out %zu", shape_bytes(in->shape),
                    shape_bytes(out->shape));
    return (in->fill != FILL_UNSET && !in->unset_count) || shapes_hold_the_same(in->shape, out->shape) ||
           fail(error, "with unset, its arg_in and its arg_out must have the same type");
}

static bool read_line(struct case_file *file, struct span text, bool is_output, struct argument *argument,
                      struct error *error) {
    enum argument_kind kind;
    if (!read_contents(file, text, is_output, &kind, argument, error))
        return false;
    if (argument->kind != ARGUMENT_ABSENT && (argument->kind != kind || !argument_has_memory(argument)))
        return fail(error,
                    "an argument that is both read and written must be a buffer on both lines, or an image");
    argument->kind = kind;
    return lines_agree(argument, error);
}

static bool read_recorded(struct case_file *file, struct span text, struct argument *argument,
                          struct error *error) {
    struct contents *recorded = &argument->recorded;
    if (!argument_has_memory(argument))
        return fail(error, "it must follow the lines of a buffer or an image");
    recorded->shape = argument_result(argument)->shape;
    return values_parse(file, text, recorded, error) &&
           (((recorded->fill == FILL_LIST || recorded->fill == FILL_FILE) && !recorded->unset_count &&
             recorded->tolerance.kind == TOLERANCE_NONE) ||
            fail(error, "it takes numbers or 'file PATH', and nothing else"));
}

bool argument_parse(struct case_file *file, const char *key, struct span text, int line,
                    struct error *error) {
    struct case_test *test = &file->tests[file->test_count - 1];
    uint64_t index;
    if (!span_count(span_word(&text), CASE_MAX_ARGUMENTS - 1, &index, error))
        return fail(error, "%s starts with the argument's index, but %s", key, error->text);
    while (test->argument_count <= index)
        APPEND(test->arguments, test->argument_count, (struct argument){0});
    struct argument *argument = &test->arguments[index];
    struct contents *contents = strcmp(key, "arg_in") == 0    ? &argument->in
                                : strcmp(key, "arg_out") == 0 ? &argument->out
                                                              : &argument->recorded;
    if (contents->fill != FILL_ABSENT)
        return fail(error, "%s %zu is on line %d already", key, (size_t)index, contents->line);
    if (argument->recorded.fill != FILL_ABSENT)
        return fail(error, "%s %zu must come before its arg_recorded", key, (size_t)index);
    contents->line = line;
    return (contents == &argument->recorded
                ? read_recorded(file, text, argument, error)
                : read_line(file, text, contents == &argument->out, argument, error)) ||
           fail(error, "%s %zu: %s", key, (size_t)index, error->text);
}

bool alias_is_sound(const struct case_test *test, size_t index, struct error *error) {
    const struct argument *alias = &test->arguments[index];
    const struct argument *owner =
        alias->alias < test->argument_count ? &test->arguments[alias->alias] : NULL;
    if (!owner || !argument_has_memory(owner))
        return fail(error, "argument %zu is an alias of argument %zu, which is no buffer or image", index,
                    alias->alias);
    if (alias->alias_offset && owner->kind == ARGUMENT_IMAGE)
        return fail(error, "argument %zu is an alias of an image, and so can have no offset", index);
    const size_t size = shape_bytes(argument_result(owner)->shape);
    return argument_lacks_layout(owner) || alias->alias_offset < size ||
           fail(error, "argument %zu starts at byte %zu of argument %zu, which has %zu", index,
                alias->alias_offset, alias->alias, size);
}

static const struct layout *kept_layout(struct case_file *file, const struct layout *layout) {
    for (size_t i = 0; i < file->layout_count; i++)
        if (layouts_equal(file->layouts[i], layout))
            return file->layouts[i];
    struct layout *copy = allocate(1, sizeof *copy);
    *copy = layout_copy(layout);
    APPEND(file->layouts, file->layout_count, copy);
    return copy;
}

bool case_give_layout(struct case_file *file, size_t test, size_t index, const struct layout *layout,
                      struct error *error) {
    const struct case_test *given = &file->tests[test];
    struct argument *argument = &given->arguments[index];
    struct contents *lines[] = {&argument->in, &argument->out, &argument->recorded};
    bool ok = true;
    int line = 0;
    layout = kept_layout(file, layout);
    for (size_t i = 0; ok && i < COUNT_OF(lines); i++) {
        if (lines[i]->shape.layout != &unknown_layout)
            continue;
        line = lines[i]->line;
        lines[i]->shape = struct_shape(layout, lines[i]->shape.length);
        ok = shape_is_allowed(lines[i]->shape, lines[i]->shape.length, error) &&
             values_complete(file, lines[i], error);
    }
    ok = ok && lines_agree(argument, error);
    for (size_t i = 0; ok && i < given->argument_count; i++)
        ok = given->arguments[i].kind != ARGUMENT_ALIAS || alias_is_sound(given, i, error);
    return ok || fail(error, "%s:%d: argument %zu: %s", file->path, line, index, error->text);
}
