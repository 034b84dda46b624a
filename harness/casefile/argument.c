/* One arg_in or arg_out line: INDEX [buffer|local] TYPE[LENGTH] VALUES [tolerance X [ulp|rel|norm]]. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/syntax.h"

const char *const tolerance_units[] = {[TOLERANCE_NONE] = "",
                                       [TOLERANCE_ABSOLUTE] = "",
                                       [TOLERANCE_ULP] = " ulp",
                                       [TOLERANCE_RELATIVE] = " rel",
                                       [TOLERANCE_NORM] = " norm"};

char *shape_text(struct shape shape) {
    const char *name = type_info[shape.type].cl_name;
    return shape.width > 1 ? format("%s%d[%zu]", name, shape.width, shape.length)
                           : format("%s[%zu]", name, shape.length);
}

static bool read_type(struct span word, struct shape *shape, struct error *error) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    static const char *const suffixes[] = {"", "2", "3", "4", "8", "16"};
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
                "float, double, and vectors such as float4",
                SPAN(word));
}

static bool read_array_type(struct span *rest, struct shape *shape, struct error *error) {
    const char *open = memchr(rest->start, '[', span_length(*rest));
    const char *close = open ? memchr(open, ']', (size_t)(rest->end - open)) : NULL;
    if (!close)
        return fail(error, "a buffer needs a type and a length, as in float[1024]");
    uint64_t length;
    if (!read_type(span_trim((struct span){rest->start, open}), shape, error) ||
        !span_count(span_trim((struct span){open + 1, close}), INT64_MAX, &length, error))
        return false;
    rest->start = close + 1;
    shape->length = 1;
    if (length > CASE_MAX_BUFFER_BYTES / shape_bytes(*shape))
        return fail(error, "a buffer may hold %zu GiB at most", CASE_MAX_BUFFER_BYTES >> 30);
    shape->length = length;
    return length > 0 || fail(error, "a buffer cannot be empty; NULL after the type is a null pointer");
}

/* piglit reads 010 as eight, and people mean ten. */
static bool is_maybe_octal(struct span word) {
    word.start += word.start < word.end && (*word.start == '-' || *word.start == '+');
    const char *first = word.start;
    while (first < word.end && *first == '0')
        first++;
    return first > word.start && word.end - first > 1 && isdigit((unsigned char)first[0]) &&
           isdigit((unsigned char)first[1]);
}

static enum number_status read_value(struct span word, enum type type, uint64_t *bits, struct error *error) {
    if (span_length(word) > 1 && word.end[-1] == ',')
        word.end--;
    if (span_is(word, "true") || span_is(word, "false"))
        return number_convert(span_is(word, "true"), type, bits, error);
    if (memchr(word.start, ',', span_length(word)))
        fail(error, "'%.*s' could be one number or several; write decimal points, and blanks between",
             SPAN(word));
    else if (!type_info[type].is_float && is_maybe_octal(word))
        fail(error, "'%.*s' could be octal or decimal; drop the leading zero", SPAN(word));
    else
        return number_parse(word.start, span_length(word), type, bits, error);
    return NUMBER_MALFORMED;
}

/* piglit casts a value that its type cannot hold, and its own files rely on that: 189 for a char. It reads
 * through a 64-bit type, so beyond those there is no such meaning. */
static bool read_listed(struct case_file *file, struct span word, const struct contents *contents,
                        uint64_t *bits, struct error *error) {
    const enum type type = contents->shape.type;
    const enum type wide = type_info[type].is_float ? F64 : *word.start == '-' ? I64 : U64;
    const enum number_status status = read_value(word, type, bits, error);
    uint64_t ignored;
    if (status != NUMBER_OUT_OF_RANGE || read_value(word, wide, &ignored, &(struct error){""}) != NUMBER_OK)
        return status == NUMBER_OK;
    if (file->cast_count++ == 0) {
        char *value = value_text(type, value_of(type, *bits));
        file->first_cast = format("%s:%d: %.*s does not fit %s, and is cast to %s", file->path,
                                  contents->line, SPAN(word), type_info[type].cl_name, value);
        free(value);
    }
    return true;
}

static bool read_list(struct case_file *file, struct span rest, bool repeats, struct contents *contents,
                      struct error *error) {
    contents->fill = FILL_LIST;
    for (struct span word; span_length(word = span_word(&rest));) {
        uint64_t bits;
        if (!read_listed(file, word, contents, &bits, error))
            return false;
        APPEND(contents->values, contents->value_count, bits);
    }
    size_t wanted = shape_values(contents->shape), given = contents->value_count;
    if (given == 0)
        return fail(error, "the values are missing: give numbers, repeat, range, uniform, file, from, or "
                           "for an output oracle");
    if (given == wanted || repeats)
        return true;
    return fail(error, "its type takes %zu value%s, but the line has %zu%s", wanted, wanted == 1 ? "" : "s",
                given, given < wanted && contents->shape.length > 1 ? "; 'repeat' repeats them" : "");
}

/* In full precision: a step of 0.1 is not first rounded to the buffer's type. */
static bool read_real(struct span word, bool whole, real *value, struct error *error) {
    enum type type = !whole ? F64 : span_length(word) && *word.start == '-' ? I64 : U64;
    uint64_t bits = 0;
    if (read_value(word, type, &bits, error) != NUMBER_OK)
        return false;
    *value = value_of(type, bits);
    return isfinite(*value) || fail(error, "'%.*s' is not finite", SPAN(word));
}

static bool fits(enum type type, real value, struct error *error) {
    const struct type_info *info = &type_info[type];
    if (info->is_float ? isfinite(round_to(type, value, TO_NEAREST))
                       : value >= info->lowest && value <= info->highest)
        return true;
    return fail(error, "the values reach %.20Lg, which %s cannot hold", value, info->cl_name);
}

static bool read_generator(struct span rest, enum fill fill, struct contents *contents, struct error *error) {
    const enum type type = contents->shape.type;
    struct span words[] = {span_word(&rest), span_word(&rest)};
    real *numbers = contents->numbers;
    contents->fill = fill;
    if (!span_length(words[1]) || span_length(span_word(&rest)))
        return fail(error, "write '%s'", fill == FILL_RANGE ? "range START STEP" : "uniform LOW HIGH");
    for (size_t i = 0; i < 2; i++)
        if (!read_real(words[i], !type_info[type].is_float, &numbers[i], error))
            return false;
    if (fill == FILL_UNIFORM && numbers[0] > numbers[1])
        return fail(error, "uniform takes the lower bound first");
    real last =
        fill == FILL_RANGE ? numbers[0] + numbers[1] * (real)(shape_values(contents->shape) - 1) : numbers[1];
    return fits(type, numbers[0], error) && fits(type, last, error);
}

static bool find_earlier_test(const struct case_file *file, struct span name, size_t *place,
                              struct error *error) {
    char *wanted = span_copy(name);
    struct strings names = {0};
    for (*place = 0; *place + 1 < file->test_count && strcmp(file->tests[*place].name, wanted) != 0; ++*place)
        strings_add(&names, file->tests[*place].name);
    bool found = *place + 1 < file->test_count;
    const char *nearest = found || span_length(name) > 200 ? NULL : strings_nearest(&names, wanted);
    if (!found)
        fail(error, "no earlier test is named \"%.*s\"%s%s", SPAN(name), nearest ? "; the nearest is " : "",
             nearest ? nearest : "");
    strings_free(&names);
    free(wanted);
    return found;
}

static bool read_from(struct case_file *file, struct span rest, struct contents *contents,
                      struct error *error) {
    rest = span_trim(rest);
    struct span number = {rest.end, rest.end};
    while (number.start > rest.start && isdigit((unsigned char)number.start[-1]))
        number.start--;
    struct span name = span_unquote(span_trim((struct span){rest.start, number.start}));
    uint64_t index;
    if (!span_length(name) || !span_count(number, CASE_MAX_ARGUMENTS, &index, error))
        return fail(error, "write 'from \"TEST\" INDEX'");
    if (!find_earlier_test(file, name, &contents->from_test, error))
        return false;
    struct case_test *earlier = &file->tests[contents->from_test];
    struct argument *source = index < earlier->argument_count ? &earlier->arguments[index] : NULL;
    if (!source || source->kind != ARGUMENT_BUFFER || source->in.fill == FILL_NULL)
        return fail(error, "argument %zu of \"%s\" is no buffer", (size_t)index, earlier->name);
    struct shape theirs = argument_result(source)->shape, ours = contents->shape;
    if (theirs.type != ours.type || shape_values(theirs) != shape_values(ours)) {
        char *text = shape_text(theirs);
        fail(error, "argument %zu of \"%s\" is %s: the type and the number of values must be the same",
             (size_t)index, earlier->name, text);
        free(text);
        return false;
    }
    contents->fill = FILL_FROM;
    contents->from_argument = index;
    source->carried = true;
    return true;
}

static bool read_fill(struct case_file *file, struct span text, struct contents *contents,
                      struct error *error) {
    struct span rest = text, word = span_word(&rest);
    rest = span_trim(rest);
    if (span_is(word, "repeat"))
        return read_list(file, rest, true, contents, error);
    if (span_is(word, "uniform") || span_is(word, "range"))
        return read_generator(rest, span_is(word, "range") ? FILL_RANGE : FILL_UNIFORM, contents, error);
    if (span_is(word, "from"))
        return read_from(file, rest, contents, error);
    if (span_is(word, "file")) {
        contents->fill = FILL_FILE;
        contents->path = path_beside(file->path, rest);
        return span_length(span_unquote(rest)) || fail(error, "write 'file PATH'");
    }
    contents->fill = span_is(word, "null")     ? FILL_NULL
                     : span_is(word, "random") ? FILL_RANDOM
                     : span_is(word, "oracle") ? FILL_ORACLE
                                               : FILL_LIST;
    if (contents->fill == FILL_LIST)
        return read_list(file, text, false, contents, error);
    return !span_length(rest) || fail(error, "'%.*s' cannot follow %.*s", SPAN(rest), SPAN(word));
}

/* Cuts the tolerance, if there is one, off the end of `text`. */
static bool read_tolerance(struct span *text, struct contents *contents, struct error *error) {
    struct span rest = *text, word;
    while (span_length(word = span_word(&rest)) && !span_is(word, "tolerance"))
        ;
    if (!span_length(word))
        return true;
    text->end = word.start;
    struct span amount = span_word(&rest), unit = span_trim(rest);
    struct tolerance *tolerance = &contents->tolerance;
    tolerance->kind = span_is(unit, "ulp") || span_is(unit, "ulps")       ? TOLERANCE_ULP
                      : span_is(unit, "rel") || span_is(unit, "relative") ? TOLERANCE_RELATIVE
                      : span_is(unit, "norm")                             ? TOLERANCE_NORM
                      : span_is(unit, "abs") || !span_length(unit)        ? TOLERANCE_ABSOLUTE
                                                                          : TOLERANCE_NONE;
    if (tolerance->kind == TOLERANCE_NONE || !span_length(amount))
        return fail(
            error,
            "write 'tolerance X' (absolute), 'tolerance X ulp', 'tolerance X rel' or 'tolerance X norm'");
    if (tolerance->kind == TOLERANCE_ULP && !type_info[contents->shape.type].is_float)
        return fail(error, "integers have no ulps; 'tolerance X' is absolute");
    return read_real(amount, false, &tolerance->amount, error) &&
           (tolerance->amount >= 0 || fail(error, "a tolerance cannot be negative"));
}

static bool read_buffer(struct case_file *file, struct span rest, bool is_output, struct contents *contents,
                        struct error *error) {
    if (!read_array_type(&rest, &contents->shape, error) || !read_tolerance(&rest, contents, error) ||
        !read_fill(file, rest, contents, error))
        return false;
    const enum fill fill = contents->fill;
    if (is_output && (fill == FILL_NULL || fill == FILL_RANDOM))
        return fail(error, "an output needs its expected values, or the word oracle");
    if (!is_output && (fill == FILL_ORACLE || contents->tolerance.kind != TOLERANCE_NONE))
        return fail(error, "%s belongs to an arg_out", fill == FILL_ORACLE ? "oracle" : "a tolerance");
    return true;
}

static bool read_contents(struct case_file *file, struct span rest, bool is_output, enum argument_kind *kind,
                          struct contents *contents, struct error *error) {
    struct span word = span_word(&rest);
    if (span_is(word, "image") || span_is(word, "sampler")) {
        *kind = ARGUMENT_IMAGE;
        contents->fill = FILL_NULL;
        file->needs_images = true;
        return true;
    }
    *kind = span_is(word, "buffer")  ? ARGUMENT_BUFFER
            : span_is(word, "local") ? ARGUMENT_LOCAL
                                     : ARGUMENT_VALUE;
    if (*kind == ARGUMENT_BUFFER)
        return read_buffer(file, rest, is_output, contents, error);
    if (is_output || memchr(word.start, '[', span_length(word)))
        return fail(error, "write 'buffer TYPE[LENGTH]' after the index");
    if (*kind == ARGUMENT_LOCAL) {
        contents->fill = FILL_NULL;
        return read_array_type(&rest, &contents->shape, error) &&
               (!span_length(span_trim(rest)) || fail(error, "local memory takes no values"));
    }
    contents->shape.length = 1;
    if (!read_type(word, &contents->shape, error))
        return false;
    if (!span_is(span_trim(rest), "null"))
        return read_list(file, rest, false, contents, error);
    *kind = ARGUMENT_LOCAL; /* a size without a value, to OpenCL */
    contents->fill = FILL_NULL;
    return true;
}

static bool check_pair(const struct argument *argument, enum argument_kind kind, struct error *error) {
    if (argument->kind != kind || (kind == ARGUMENT_BUFFER && argument->in.fill == FILL_NULL))
        return fail(error, "an argument that is both read and written must be a buffer on both lines");
    if (kind == ARGUMENT_IMAGE || shape_bytes(argument->in.shape) == shape_bytes(argument->out.shape))
        return true;
    return fail(error, "its arg_in has %zu bytes, but its arg_out %zu", shape_bytes(argument->in.shape),
                shape_bytes(argument->out.shape));
}

bool argument_parse(struct case_file *file, struct span text, bool is_output, int line, struct error *error) {
    const char *key = is_output ? "arg_out" : "arg_in";
    struct case_test *test = &file->tests[file->test_count - 1];
    uint64_t index;
    if (!span_count(span_word(&text), CASE_MAX_ARGUMENTS - 1, &index, error))
        return fail(error, "%s starts with the argument's index, but %s", key, error->text);
    while (test->argument_count <= index)
        APPEND(test->arguments, test->argument_count, (struct argument){0});
    struct argument *argument = &test->arguments[index];
    struct contents *contents = is_output ? &argument->out : &argument->in;
    if (contents->fill != FILL_ABSENT)
        return fail(error, "%s %zu is on line %d already", key, (size_t)index, contents->line);
    contents->line = line;
    enum argument_kind kind;
    if (!read_contents(file, text, is_output, &kind, contents, error) ||
        (argument->kind != ARGUMENT_ABSENT && !check_pair(argument, kind, error)))
        return fail(error, "%s %zu: %s", key, (size_t)index, error->text);
    argument->kind = kind;
    return true;
}
