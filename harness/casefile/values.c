/* What follows an argument's type: VALUES [unset FIRST-LAST...] [tolerance X [ulp|rel|norm]]. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/builder.h"
#include "harness/casefile/syntax.h"

const char *const tolerance_units[] = {[TOLERANCE_NONE] = "",
                                       [TOLERANCE_ABSOLUTE] = "",
                                       [TOLERANCE_ULP] = " ulp",
                                       [TOLERANCE_RELATIVE] = " rel",
                                       [TOLERANCE_NORM] = " norm"};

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
    const enum type type = shape_type_at(contents->shape, contents->value_count);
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

/* Of a struct, a number may make two values. */
static bool add_listed(struct case_file *file, struct span word, struct contents *contents,
                       struct error *error) {
    const struct layout *layout = contents->shape.layout;
    uint64_t bits;
    if (!read_listed(file, word, contents, &bits, error)) {
        char *place = layout ? layout_place(layout, contents->value_count) : NULL;
        if (place)
            fail(error, "%s: %s", place, error->text);
        free(place);
        return false;
    }
    do {
        const uint64_t value =
            layout ? layout_value(layout, layout_slot_at(layout, contents->value_count), bits) : bits;
        APPEND(contents->values, contents->value_count, value);
    } while (layout && layout_slot_at(layout, contents->value_count)->shift);
    return true;
}

static bool read_list(struct case_file *file, struct span list, bool repeats, struct contents *contents,
                      struct error *error) {
    const struct shape shape = contents->shape;
    const size_t wanted =
        shape.layout ? shape.length * layout_scalar_count(shape.layout) : shape_values(shape);
    size_t given = 0;
    contents->fill = FILL_LIST;
    /* What repeats must be whole structs, since their fields differ in type. */
    do {
        for (struct span rest = list, word; span_length(word = span_word(&rest)); given++)
            if (!add_listed(file, word, contents, error))
                return false;
    } while (repeats && shape.layout && given < wanted && contents->value_count % (size_t)shape.width);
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

static bool can_be_carried(const struct case_file *file, const struct contents *contents,
                           struct error *error) {
    const struct case_test *earlier = &file->tests[contents->from_test];
    const struct shape theirs = argument_result(&earlier->arguments[contents->from_argument])->shape;
    if (shapes_hold_the_same(theirs, contents->shape))
        return true;
    char *text = shape_text(theirs);
    fail(error, "argument %zu of \"%s\" is %s: the type and the number of values must be the same",
         contents->from_argument, earlier->name, text);
    free(text);
    return false;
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
    if (!source || !argument_has_memory(source))
        return fail(error, "argument %zu of \"%s\" is no buffer", (size_t)index, earlier->name);
    contents->fill = FILL_FROM;
    contents->from_argument = index;
    source->carried = true;
    return can_be_carried(file, contents, error);
}

static bool read_fill(struct case_file *file, struct span text, struct contents *contents,
                      struct error *error) {
    struct span rest = text, word = span_word(&rest);
    rest = span_trim(rest);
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
                     : span_is(word, "unset")  ? FILL_UNSET
                                               : FILL_LIST;
    if (contents->fill != FILL_LIST)
        return !span_length(rest) || fail(error, "'%.*s' cannot follow %.*s", SPAN(rest), SPAN(word));
    if (contents->shape.layout == &unknown_layout) {
        contents->unread = span_copy(text);
        return true;
    }
    return read_list(file, span_is(word, "repeat") ? rest : text, span_is(word, "repeat"), contents, error);
}

/* If `rest`, an end of `text`, has this word: ends `text` before it, and starts `rest` after it. */
static bool cut_at_word(struct span *text, const char *wanted, struct span *rest) {
    struct span word;
    while (span_length(word = span_word(rest)) && !span_is(word, wanted))
        ;
    text->end = span_length(word) ? word.start : text->end;
    return span_length(word) > 0;
}

/* Cuts the tolerance, if there is one, off the end of `text`. */
static bool read_tolerance(struct span *text, struct contents *contents, struct error *error) {
    struct span rest = *text;
    if (!cut_at_word(text, "tolerance", &rest))
        return true;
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

/* Likewise the ranges that nothing has set. A lone `unset` is all of them, and stays. */
static bool read_unset(struct span *text, struct contents *contents, struct error *error) {
    struct span rest = *text, word;
    span_word(&rest);
    if (!cut_at_word(text, "unset", &rest))
        return true;
    for (uint64_t first, last, least = 0; span_length(word = span_word(&rest)); least = last + 1) {
        const char *dash = memchr(word.start, '-', span_length(word));
        if (!span_count((struct span){word.start, dash ? dash : word.end}, contents->shape.length - 1, &first,
                        error) ||
            !span_count((struct span){dash ? dash + 1 : word.start, word.end}, contents->shape.length - 1,
                        &last, error))
            return fail(error, "unset: %s", error->text);
        if (first < least || last < first)
            return fail(error, "unset: '%.*s' is out of order; write rising ranges, as in 0-3 8-11",
                        SPAN(word));
        contents_add_unset(contents, first, last);
    }
    return contents->unset_count ||
           fail(error, "after values, unset needs ranges of elements, as in 0-3 8-11");
}

bool values_parse(struct case_file *file, struct span text, struct contents *contents, struct error *error) {
    return read_tolerance(&text, contents, error) && read_unset(&text, contents, error) &&
           read_fill(file, text, contents, error);
}

bool values_complete(struct case_file *file, struct contents *contents, struct error *error) {
    if (!contents->unread)
        return contents->fill != FILL_FROM || can_be_carried(file, contents, error);
    char *list = contents->unread;
    contents->unread = NULL;
    for (char *sign = list; (sign = strpbrk(sign, "{}"));)
        *sign = ' ';
    for (char *comma = list; (comma = strstr(comma, " ,"));)
        comma[1] = ' ';
    const bool ok = read_fill(file, (struct span){list, list + strlen(list)}, contents, error);
    free(list);
    return ok;
}
