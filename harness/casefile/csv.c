/* Numbers in text. The separator and the decimal mark are worked out from the whole file, never guessed from
 * one line; what stays open is an error. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/data.h"
#include "harness/casefile/fields.h"

struct table {
    const char *name;
    struct error *error;
    struct lines body;   /* from the first row of numbers on */
    struct span heading; /* the line above that; empty if there is none */
    char separator, decimal_mark;
    size_t margin;  /* fields at the start of each row that are no data */
    bool numbered;  /* the margin numbers the rows; otherwise it is empty */
    size_t columns; /* fields of the first row, up to its last value */
};

static int shown_length(struct span span) {
    return (int)smaller(span_length(span), 48);
}

static bool is_number(struct span field) {
    return field.at < field.end && is_line_of_numbers(field);
}

struct census {
    size_t fields; /* up to the last that is not empty */
    size_t leading_empty, numbers, words;
};

static struct census take_census(struct span line, char separator) {
    struct census census = {0};
    struct span field;
    for (size_t i = 0; next_field(&line, separator, &field); i++) {
        if (field.at == field.end) {
            census.leading_empty += census.fields == 0;
            continue;
        }
        census.fields = i + 1;
        ++*(is_number(field) ? &census.numbers : &census.words);
    }
    return census;
}

static bool find_body(struct table *table, struct lines lines) {
    struct span line;
    for (table->body = lines; next_line(&lines, &line); table->body = lines) {
        if (is_line_of_numbers(line))
            return true;
        table->heading = line;
    }
    return false;
}

/* Which characters stand between the values, outside quotes. */
struct separators {
    bool semicolon, bar, blank, comma;
    bool comma_apart; /* one that is not between two digits, and so no decimal mark */
    bool point, several_commas;
    size_t rows, rows_with_tabs;
};

static void survey_line(struct span line, struct separators *seen) {
    bool quoted = false, in_value = false, after_blank = false, after_tab = false, has_tab = false;
    size_t commas = 0;
    for (const char *at = line.at; at < line.end; at++) {
        bool was_quoted = quoted;
        quoted ^= *at == '"';
        if (was_quoted)
            continue;
        if (*at == ' ' || *at == '\t') {
            *(*at == ' ' ? &after_blank : &after_tab) = true;
            continue;
        }
        bool is_value = !*at || !strchr(",;|[]{}", *at);
        seen->blank |= in_value && is_value && after_blank;
        has_tab |= in_value && is_value && after_tab;
        seen->semicolon |= *at == ';' && (at == line.at || (at[-1] != '}' && at[-1] != ']'));
        seen->bar |= *at == '|';
        seen->point |= *at == '.';
        commas += *at == ',';
        seen->comma_apart |=
            *at == ',' && (at == line.at || at + 1 == line.end || !isdigit((unsigned char)at[-1]) ||
                           !isdigit((unsigned char)at[1]));
        in_value = is_value;
        after_blank = after_tab = false;
    }
    seen->comma |= commas > 0;
    seen->several_commas |= commas > 1;
    seen->rows_with_tabs += has_tab;
    seen->rows++;
}

static bool choose_separator(struct table *table, enum type type, size_t expected) {
    struct separators seen = {0};
    struct span line;
    size_t first_comma = 0;
    for (struct lines lines = table->body; next_line(&lines, &line);) {
        survey_line(line, &seen);
        first_comma = first_comma || !seen.comma ? first_comma : lines.number;
    }
    bool tabbed = seen.blank ? seen.rows_with_tabs == seen.rows && seen.comma : seen.rows_with_tabs > 0;
    table->separator = seen.semicolon                                    ? ';'
                       : seen.bar                                        ? '|'
                       : tabbed                                          ? '\t'
                       : seen.comma_apart || (seen.comma && !seen.blank) ? ','
                                                                         : ' ';
    bool may_be_decimal = table->separator == ',' && type_info[type].is_float && !seen.comma_apart &&
                          !seen.point && !seen.several_commas && take_census(table->heading, ',').fields != 2;
    if (may_be_decimal && expected == 0)
        return fail(table->error,
                    "%s:%zu: the comma may be a decimal mark or stand between two values; write "
                    "decimal points, or separate values with semicolons",
                    table->name, first_comma);
    if (may_be_decimal && expected == seen.rows)
        table->separator = ' ';
    return true;
}

/* In "1.5,2.5" the comma is a stray separator, and no evidence of anything. */
static bool is_one_number(struct span field, enum mark mark) {
    struct text storage = {0};
    uint64_t bits;
    field = plain_spelling(field, mark == MARK_COMMA || mark == MARK_LIKELY_COMMA ? ',' : '.', &storage);
    const bool parses = number_parse(field.at, span_length(field), F64, &bits, NULL) == NUMBER_OK;
    free(storage.data);
    return parses;
}

static bool choose_decimal_mark(struct table *table) {
    struct {
        struct span field;
        size_t line;
    } first[MARK_COUNT] = {0};
    struct span line, field;
    for (struct lines lines = table->body; next_line(&lines, &line);)
        while (next_field(&line, table->separator, &field)) {
            enum mark mark = decimal_mark_of(field);
            if (!first[mark].line && mark != MARK_NONE && is_one_number(field, mark)) {
                first[mark].field = field;
                first[mark].line = lines.number;
            }
        }
    bool point = first[MARK_POINT].line, comma = first[MARK_COMMA].line;
    if (point && comma)
        return fail(table->error,
                    "%s:%zu: '%.*s' has a decimal comma, but '%.*s' on line %zu has a decimal point; "
                    "use one of the two",
                    table->name, first[MARK_COMMA].line, shown_length(first[MARK_COMMA].field),
                    first[MARK_COMMA].field.at, shown_length(first[MARK_POINT].field),
                    first[MARK_POINT].field.at, first[MARK_POINT].line);
    /* Semicolons are what a spreadsheet writes where the comma is the decimal mark. */
    if (!point && !comma && first[MARK_LIKELY_COMMA].line) {
        comma = table->separator == ';' && !first[MARK_LIKELY_POINT].line;
        field = first[MARK_LIKELY_COMMA].field;
        if (!comma)
            return fail(table->error,
                        "%s:%zu: the comma in '%.*s' may mark decimals or thousands; write a decimal "
                        "point, and no mark between thousands",
                        table->name, first[MARK_LIKELY_COMMA].line, shown_length(field), field.at);
    }
    table->decimal_mark = comma ? ',' : '.';
    return true;
}

static bool counts_up(const struct table *table) {
    struct span line, field;
    uint64_t number, next = 0;
    size_t row = 0;
    for (struct lines lines = table->body; next_line(&lines, &line); next = number + 1)
        if (!next_field(&line, table->separator, &field) ||
            number_parse(field.at, span_length(field), U64, &number, NULL) != NUMBER_OK ||
            (row++ == 0 ? number > 1 : number != next))
            return false;
    return true;
}

/* pandas and R write a column of row numbers under an empty corner; pandas may number the columns too. */
static void find_margin(struct table *table) {
    struct table below = *table;
    struct span line = {0};
    next_line(&below.body, &line);
    struct census first = take_census(line, table->separator),
                  heading = take_census(table->heading, table->separator);
    table->columns = first.fields;
    table->margin = first.leading_empty;
    struct lines rest = below.body;
    if (first.leading_empty == 1 && next_line(&rest, &line) && counts_up(&below)) {
        table->body = below.body;
        table->numbered = true;
    } else if (first.leading_empty == 0 && heading.leading_empty == 1 && heading.fields == first.fields) {
        table->numbered = counts_up(table);
    }
    table->margin = table->numbered ? 1 : table->margin;
}

static bool is_missing_value(struct span field) {
    static const char *const marks[] = {"NA", "N/A", "null", "None", "-", "?", "<NA>"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (span_length(field) == strlen(marks[i]) &&
            strncasecmp(field.at, marks[i], span_length(field)) == 0)
            return true;
    return field.at < field.end && *field.at == '#' && span_length(field) > 3;
}

/* Whether a line above the numbers is a row of them with a flaw, which must not be passed over as a title. */
static bool is_flawed_row(const struct table *table, struct span line) {
    struct census census = take_census(line, table->separator);
    struct span field;
    if (census.fields != table->columns || !next_field(&line, table->separator, &field))
        return false;
    if (census.numbers > 0)
        return census.numbers >= census.words;
    if (census.fields != 1 || field.at == field.end)
        return false;
    field.at += *field.at == '-' && span_length(field) > 1;
    bool like_number = isdigit((unsigned char)*field.at) && !span_has(field, ' ') && !span_has(field, '-');
    return like_number || is_missing_value(field);
}

static void include_flawed_rows(struct table *table, struct lines lines) {
    struct span line;
    for (struct lines before = lines; lines.rest.at < table->body.rest.at && next_line(&lines, &line);
         before = lines)
        if (lines.rest.at == table->body.rest.at && is_flawed_row(table, line)) {
            table->body = before;
            return;
        }
}

static bool add_value(const struct table *table, struct span field, struct array *array,
                      struct text *scratch) {
    size_t size = (size_t)type_info[array->type].size;
    uint64_t bits;
    field = plain_spelling(field, table->decimal_mark, scratch);
    if (number_parse(field.at, span_length(field), array->type, &bits, table->error) != NUMBER_OK)
        return fail(table->error, "%s%s", table->error->text,
                    is_missing_value(field) ? "; write a missing value as nan"
                    : span_has(field, ',') && is_number(field)
                        ? "; use one kind of separator in the whole file"
                        : "");
    if (array->count == DATA_MAX_BYTES / size)
        return fail(table->error, "the array is past the limit of %zu GiB", DATA_MAX_BYTES >> 30);
    array->values = grow(array->values, array->count, size);
    store_bits(array->type, array->values, array->count++, bits);
    return true;
}

static bool read_row(const struct table *table, struct span line, size_t number, struct array *array,
                     struct text *scratch) {
    size_t column = 0, gap = 0;
    struct span field;
    while (next_field(&line, table->separator, &field)) {
        bool empty = field.at == field.end;
        if (++column <= table->margin && (empty || table->numbered))
            continue;
        if (empty || gap || column <= table->margin) {
            gap = gap ? gap : column;
            if (empty)
                continue;
            return fail(table->error, "%s:%zu: field %zu %s; write a missing value as nan", table->name,
                        number, gap,
                        column <= table->margin ? "has a value here, but none in the first row" : "is empty");
        }
        if (!add_value(table, field, array, scratch))
            return fail(table->error, "%s:%zu: field %zu: %s", table->name, number, column,
                        table->error->text);
    }
    /* A separator at the end of a line is harmless, unless it stands where the first row has a value. */
    bool ends_list = table->separator == ',' && gap == column && column != table->columns;
    if (gap && gap <= table->columns && !ends_list)
        return fail(table->error, "%s:%zu: field %zu is empty; write a missing value as nan", table->name,
                    number, gap);
    return true;
}

static bool read_rows(const struct table *table, struct array *array) {
    struct text scratch = {0};
    struct span line;
    bool ok = true;
    for (struct lines lines = table->body; ok && next_line(&lines, &line);)
        ok = read_row(table, line, lines.number, array, &scratch);
    free(scratch.data);
    return ok && (array->count > 0 || fail(table->error, "%s: there are no numbers in it", table->name));
}

static bool report_no_numbers(const struct table *table, struct lines lines) {
    struct span line, last = {0};
    size_t number = 0;
    while (next_line(&lines, &line)) {
        last = line;
        number = lines.number;
    }
    if (!number)
        return fail(table->error, "%s: there are no numbers in it", table->name);
    char *start = format("%.*s", shown_length(last), last.at), *shown = printable(start);
    fail(table->error, "%s:%zu: no line holds numbers alone; this one reads '%s'. Remove labels and units",
         table->name, number, shown);
    free(shown);
    free(start);
    return false;
}

static bool parse(struct table *table, struct span text, size_t expected, struct array *array) {
    struct lines lines = {.rest = text};
    if (span_has(text, '\0'))
        return fail(table->error, "%s: this is not text; a file of raw values must be named .bin",
                    table->name);
    table->heading = (struct span){text.at, text.at};
    if (!find_body(table, lines))
        return report_no_numbers(table, lines);
    if (!choose_separator(table, array->type, expected))
        return false;
    find_margin(table);
    if (!table->numbered)
        include_flawed_rows(table, lines);
    return choose_decimal_mark(table) && read_rows(table, array);
}

bool csv_parse(const char *name, const void *bytes, size_t size, enum type type, size_t expected,
               struct array *array, struct error *error) {
    struct text storage = {0};
    struct table table = {.name = name, .error = error};
    *array = (struct array){.type = type};
    bool ok = parse(&table, text_of_bytes(bytes, size, &storage), expected, array);
    free(storage.data);
    if (!ok) {
        free(array->values);
        *array = (struct array){.type = type};
    }
    return ok;
}
