/* Numbers in text, by the rules in docs/case-files.md. libcsv cuts a line into fields. */
#include <csv.h>
#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/data.h"
#include "harness/casefile/syntax.h"

struct text_table {
    const char *name;
    char *text, *rows; /* all of it, and from the first row of numbers on */
    char *heading;     /* the line above the rows; NULL if there is none */
    char separator, decimal_mark;
    bool labelled;          /* the first column names the rows */
    size_t margin, columns; /* fields of the first row before its first value, and up to its last */
    bool is_list;           /* the first row ends with a comma, so any row may */
    size_t row_count;
};

/* A place in the text. Starts as {.next = ...}. */
struct text_row {
    char *start, *next;
    struct strings fields;
};

static bool starts_comment(const char *at, char before) {
    if (*at == '#') /* a spreadsheet's #N/A or #DIV/0! is a value, and so is 1.#INF */
        return isspace((unsigned char)before) && !starts_with(at, "#N/A") &&
               !(isupper((unsigned char)at[1]) && strspn(at + 1 + strspn(at + 1, "ADEFILMNRUV/0"), "!?"));
    return (*at == '/' && at[1] == '/') || (before == '\n' && (*at == '%' || *at == '`'));
}

/* The bytes of a no-break space, a thin space or an apostrophe at `at`: marks between thousands. */
static size_t thousands_mark_length(const char *at) {
    static const char *const marks[] = {"'", "\u00a0", "\u202f", "\u2009", "\xa0"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (*at == *marks[i] && starts_with(at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* Drops comments, and makes blanks of what a printed array, a C initializer or ="1.5" has around values. */
static void drop_decoration(char *text) {
    char before = '\n';
    for (const char *at = text; *at;) {
        const size_t mark = thousands_mark_length(at);
        const bool comment = starts_comment(at, before);
        const bool blank = mark || comment || strchr("[]{}\f\v", *at) || (*at == '=' && at[1] == '"') ||
                           (*at == ';' && strchr("]}", before));
        const bool in_number = mark && isdigit((unsigned char)before) && isdigit((unsigned char)at[mark]);
        before = *at;
        at += comment ? strcspn(at, "\n") : larger(mark, 1);
        *text++ = in_number ? '\'' : blank ? ' ' : before;
    }
    *text = '\0';
}

static void add_field(void *bytes, size_t length, void *fields) {
    strings_adopt(fields, span_copy(span_trim((struct span){bytes, (char *)bytes + length})));
}

/* Goes to the next line that has a value. False at the end, where the fields are freed. */
static bool next_row(struct text_row *row, char separator) {
    strings_free(&row->fields);
    row->start = row->next + strspn(row->next, " \t\n,;|\"");
    if (!*row->start)
        return false;
    while (row->start > row->next && row->start[-1] != '\n')
        row->start--;
    row->next = strchrnul(row->start, '\n');
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_parse(&parser, row->start, (size_t)(row->next - row->start), add_field, NULL, &row->fields);
    csv_fini(&parser, add_field, NULL, &row->fields);
    csv_free(&parser);
    return true;
}

static size_t count_filled(const struct strings *fields) {
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++)
        count += *fields->items[i] != '\0';
    return count;
}

/* Whether a line holds numbers alone, whatever separates them or groups their digits. */
static bool is_row_of_numbers(const char *at) {
    for (size_t length; (length = strcspn(at += strspn(at, " \t,;|\"'"), " \t,;|\"'\n")); at += length) {
        uint64_t bits;
        const size_t sign = *at == '-' || *at == '+';
        const bool grouped =
            isdigit((unsigned char)at[sign]) && sign + strspn(at + sign, "0123456789.") == length;
        if (!grouped && number_parse(at, length, F64, &bits, NULL) == NUMBER_MALFORMED)
            return false;
    }
    return true;
}

/* The start of a line, for a message. The caller frees it. */
static char *quote_line(const char *line) {
    char *start = format("%.*s", (int)smaller(strcspn(line, "\n"), 48), line), *shown = printable(start);
    free(start);
    return shown;
}

static bool find_rows(struct text_table *table, struct error *error) {
    struct text_row row = {.next = table->text};
    while (next_row(&row, ',') && !is_row_of_numbers(row.start))
        table->heading = row.start;
    strings_free(&row.fields);
    table->rows = row.start;
    const char *last = table->heading;
    if (*row.start || !last)
        return *row.start || fail(error, "%s: there are no numbers in it", table->name);
    char *shown = quote_line(last);
    fail(error, "%s:%d: no line holds numbers alone; this one reads '%s'. Remove labels and units",
         table->name, line_of(table->text, last), shown);
    free(shown);
    return false;
}

/* What stands between the values of the rows. */
struct text_gaps {
    bool blank, tab;
    bool comma, comma_apart; /* any; one that is not between two digits, and so no decimal mark */
    bool pairs;              /* no line has two commas, and the lines do not start 0, 1, 2... */
    size_t lines;
};

static struct text_gaps find_gaps(const char *rows) {
    struct text_gaps gaps = {.pairs = true};
    size_t commas = 0, numbered = 0;
    char last = '\n'; /* that is no blank */
    for (const char *at = rows; *at; at++) {
        const size_t blanks = strspn(at, " \t");
        const bool between_values = !strchr(",\n", last) && !strchr(",\n", at[blanks]);
        gaps.tab |= between_values && memchr(at, '\t', blanks);
        gaps.blank |= between_values && blanks && !memchr(at, '\t', blanks);
        if (!*(at += blanks))
            break;
        if (last == '\n' && *at != '\n')
            numbered += strtoull(at, NULL, 10) == gaps.lines++;
        commas = *at == '\n' ? 0 : commas + (*at == ',');
        gaps.pairs &= commas < 2;
        gaps.comma |= *at == ',';
        gaps.comma_apart |=
            *at == ',' && (blanks || !isdigit((unsigned char)last) || !isdigit((unsigned char)at[1]));
        last = *at;
    }
    gaps.pairs &= gaps.lines == 1 || numbered < gaps.lines;
    return gaps;
}

/* `column_length` is that of a column of floats that the caller would take: it settles lines such as 1,5. */
static char choose_separator(const struct text_table *table, size_t column_length) {
    if (strpbrk(table->rows, ";|"))
        return strchr(table->rows, ';') ? ';' : '|';
    const struct text_gaps gaps = find_gaps(table->rows);
    if (gaps.tab && (!gaps.blank || gaps.comma))
        return '\t';
    if (gaps.comma_apart || !gaps.comma || gaps.blank)
        return gaps.comma_apart ? ',' : ' ';
    struct text_row heading = {.next = table->heading};
    const bool two_names = heading.next && next_row(&heading, ',') && heading.fields.count == 2;
    strings_free(&heading.fields);
    return gaps.pairs && gaps.lines == column_length && !two_names && !strchr(table->rows, '.') ? ' ' : ',';
}

/* pandas and R put a label before each row, and name one column fewer. Above the labels is an empty field;
 * R's write.table has none, but quotes its labels. pandas may name the columns by numbers. */
static void find_labels(struct text_table *table) {
    struct text_row row = {.next = table->text};
    size_t names = 0;
    bool corner = false;
    while (next_row(&row, table->separator)) {
        const bool indented = table->separator != ' ' && !*row.fields.items[0];
        if (row.start > table->rows || (row.start == table->rows && !indented))
            break;
        names = larger(names, count_filled(&row.fields));
        corner = indented;
    }
    int label = 0;
    if (table->heading && *table->heading == '"' && *row.start == '"')
        label = (int)strspn(row.start + 1, "0123456789");
    const bool quoted = label && row.start[label + 1] == '"' && row.next[-1] != '"';
    table->labelled = (corner || quoted) && count_filled(&row.fields) == names + 1 && *row.fields.items[0];
    table->rows = table->labelled ? row.start : table->rows;
    strings_free(&row.fields);
}

/* The decimal mark that a field shows: '.', ',', none, or '?' for 1.234 and 1,234, which may be thousands. */
static char decimal_mark_of(const char *field) {
    const char *first = strpbrk(field, ".,");
    if (!first)
        return '\0';
    const char *second = strpbrk(first + 1, ".,"), *digits = field + strcspn(field, "0123456789");
    if (second)
        return *first == '.' ? ',' : '.';
    const bool may_group = *digits != '0' && digits < first && first - digits <= 3 && strlen(first) == 4 &&
                           strspn(first + 1, "0123456789") == 3;
    return may_group ? '?' : *first;
}

/* The first value that shows the mark settles it. Without one, semicolons speak for a decimal comma, since
 * that is when a spreadsheet writes them, and other separators for a point. */
static bool choose_decimal_mark(struct text_table *table, struct error *error) {
    const char usual = table->separator == ';' ? ',' : '.', other = usual == ',' ? '.' : ',';
    struct text_row row = {.next = table->rows};
    bool in_doubt = false;
    while (!table->decimal_mark && next_row(&row, table->separator)) {
        for (size_t i = table->labelled; i < row.fields.count && !table->decimal_mark; i++) {
            const char *field = row.fields.items[i], mark = decimal_mark_of(field);
            table->decimal_mark = mark == '?' ? '\0' : mark;
            if (mark != '?' || in_doubt || !strchr(field, other))
                continue;
            in_doubt = true;
            char *shown = quote_line(field);
            fail(error,
                 "%s:%d: the %s in '%s' may mark decimals or thousands; write no mark between thousands, and "
                 "decimal %s",
                 table->name, line_of(table->text, row.start), other == '.' ? "point" : "comma", shown,
                 other == '.' ? "commas between semicolons or decimal points between commas" : "points");
            free(shown);
        }
    }
    strings_free(&row.fields);
    if (!table->decimal_mark && !in_doubt)
        table->decimal_mark = usual;
    return table->decimal_mark;
}

/* The field with a decimal point and no marks between thousands; NULL if its groups are not of three. */
static char *plain_spelling(const char *field, char decimal_mark) {
    char *plain = duplicate(field), *to = plain;
    size_t digits = 0, groups = 0;
    bool regular = true;
    const char *at = field;
    for (; *at && *at != decimal_mark; at++) {
        const bool mark = strchr(".,' ", *at);
        regular &= !mark || (groups++ ? digits == 3 : digits >= 1 && digits <= 3 && *(at - digits) != '0');
        digits = mark ? 0 : digits + (isdigit((unsigned char)*at) != 0);
        *to = *at;
        to += !mark;
    }
    if (regular && (!groups || digits == 3)) {
        sprintf(to, "%s%s", *at ? "." : "", at + (*at != '\0'));
        return plain;
    }
    free(plain);
    return NULL;
}

static bool add_value(const struct text_table *table, const char *field, struct array *array,
                      struct error *error) {
    const size_t size = (size_t)type_info[array->type].size;
    if (!*field)
        return fail(error, " is empty; write a missing value as nan");
    char *plain = plain_spelling(field, table->decimal_mark);
    uint64_t bits;
    const enum number_status status =
        plain ? number_parse(plain, strlen(plain), array->type, &bits, error) : NUMBER_MALFORMED;
    free(plain);
    if (status == NUMBER_MALFORMED) {
        char *shown = quote_line(field);
        fail(error, ": '%s' is not a number; %s", shown,
             !is_row_of_numbers(field)    ? "remove labels and units, and write a missing value as nan"
             : table->decimal_mark == ',' ? "use one separator, and the decimal comma, in the whole file"
                                          : "use one separator, and the decimal point, in the whole file");
        free(shown);
        return false;
    }
    if (status != NUMBER_OK)
        return fail(error, ": %s", error->text);
    if (array->count == DATA_MAX_BYTES / size)
        return fail(error, ": the array is past the limit of %zu GiB", DATA_MAX_BYTES >> 30);
    array->values = grow(array->values, array->count, size);
    store_bits(array->type, array->values, array->count++, bits);
    return true;
}

/* Empty fields may stand around the values where the first row has none.
 */
static bool read_row(struct text_table *table, const struct text_row *row, struct array *array,
                     struct error *error) {
    char **fields = row->fields.items;
    size_t first = 0, end = row->fields.count;
    while (first < end && (first < table->labelled || !*fields[first]))
        first++;
    while (end > first && !*fields[end - 1])
        end--;
    if (table->row_count++ == 0) {
        table->margin = table->labelled ? 1 : first;
        table->columns = end;
        table->is_list = table->separator == ',' && end < row->fields.count;
    }
    end = larger(end, smaller(table->columns, row->fields.count - table->is_list));
    if (first < table->margin && table->separator != ' ')
        return fail(error, "%s:%d: field %zu is empty; write a missing value as nan", table->name,
                    line_of(table->text, table->rows), first + 1);
    for (size_t i = smaller(first, table->margin), column = i; i < end; i++) {
        if (table->separator == ' ' && !*fields[i])
            continue;
        column++;
        if (!add_value(table, fields[i], array, error))
            return fail(error, "%s:%d: field %zu%s", table->name, line_of(table->text, row->start), column,
                        error->text);
    }
    return true;
}

/* How the file was read, and which row or column may not be data. */
static void explain_count(const struct text_table *table, size_t count, size_t expected, struct error *note) {
    const size_t rows = larger(table->row_count, 1), columns = count % rows ? 0 : count / rows;
    const char *advice = "";
    if (rows > 1 && columns && (rows * (columns - 1) == expected || (rows - 1) * (columns - 1) == expected))
        advice = "; if its first column numbers the rows, save it with index=False (pandas) or "
                 "row.names=FALSE (R)";
    else if (count - columns == expected)
        advice = "; if its first row numbers the columns, save it with header=False (pandas) or "
                 "col.names=FALSE (R)";
    fail(note, ", in %zu row%s from line %d on%s%s", rows, rows == 1 ? "" : "s",
         line_of(table->text, table->rows), table->labelled ? ", after a column of labels" : "", advice);
    if (table->heading && count + columns == expected) {
        char *shown = quote_line(table->heading);
        fail(note,
             "%s; '%s' above them is taken for a heading: if it is data, make each field a number or nan",
             note->text, shown);
        free(shown);
    }
}

static bool read_table(struct text_table *table, size_t expected, struct array *array, struct error *error) {
    drop_decoration(table->text);
    if (!find_rows(table, error))
        return false;
    table->separator = choose_separator(table, type_info[array->type].is_float ? expected : 0);
    for (char *tab = table->text; table->separator == ' ' && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    find_labels(table);
    struct text_row row = {.next = table->rows};
    bool ok = choose_decimal_mark(table, error);
    while (ok && next_row(&row, table->separator))
        ok = read_row(table, &row, array, error);
    strings_free(&row.fields);
    if (ok && array->count == 0)
        return fail(error, "%s: there are no numbers in it", table->name);
    return ok;
}

bool text_parse(const char *name, const void *bytes, size_t size, enum type type, size_t expected,
                struct array *array, struct error *error) {
    struct text_table table = {.name = name, .text = plain_text(bytes, size, error)};
    *array = (struct array){.type = type};
    if (!table.text)
        return fail(error, "%s: %s, or name a file of raw values .bin", name, error->text);
    const bool ok = read_table(&table, expected, array, error);
    if (ok) {
        explain_count(&table, array->count, expected, error);
    } else {
        free(array->values);
        *array = (struct array){.type = type};
    }
    free(table.text);
    return ok;
}
