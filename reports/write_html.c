/* HTML: one file that holds the page of reports/html/ and its data. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/entry.h"
#include "reports/escape.h"
#include "reports/excerpt.h"
#include "reports/html_data.h"

/* The assembler reads the files; ci/report.mk rebuilds this one when they change. */
#define FILE_BYTES(name) ".incbin \"reports/html/" name "\"\n"
#define EMBED(symbol, bytes)                                                                                 \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" bytes            \
            ".byte 0\n.popsection");                                                                         \
    extern const char symbol[] /* NOLINT(bugprone-macro-parentheses): a name */

EMBED(html_head, FILE_BYTES("head.html"));
EMBED(html_style, FILE_BYTES("style.css"));
EMBED(html_body, FILE_BYTES("body.html"));
EMBED(html_script, FILE_BYTES("dom.js") FILE_BYTES("cells.js") FILE_BYTES("charts.js") FILE_BYTES("detail.js")
                       FILE_BYTES("heat.js") FILE_BYTES("speed.js") FILE_BYTES("devices.js")
                           FILE_BYTES("changes.js") FILE_BYTES("main.js"));

/* A pool is an object whose keys are its strings, in the order of their numbers. */
static size_t pooled_bytes(json_t *pool, const char *bytes, size_t length) {
    const json_t *known = json_object_getn(pool, bytes, length);
    if (known)
        return (size_t)json_integer_value(known);
    json_object_setn_new_nocheck(pool, bytes, length, json_integer((json_int_t)json_object_size(pool)));
    return json_object_size(pool) - 1;
}

static size_t pooled(json_t *pool, const char *string) {
    return pooled_bytes(pool, string, strlen(string));
}

/* Millions of these are printed, and fprintf would take most of the time. */
static void print_place(FILE *stream, char before, size_t place) {
    char digits[24], *at = digits + sizeof digits;
    do
        *--at = (char)('0' + place % 10);
    while (place /= 10);
    *--at = before;
    fwrite_unlocked(at, 1, (size_t)(digits + sizeof digits - at), stream);
}

static void print_number(FILE *stream, double value) {
    if (isfinite(value))
        fprintf(stream, ",%.7g", value);
    else
        fputs(",null", stream);
}

static void print_json(FILE *stream, json_t *value) {
    char *line = json_line(value);
    print_json_in_html(stream, line);
    free(line);
    json_decref(value);
}

static void print_string(FILE *stream, const char *string) {
    char *valid = valid_utf8(string);
    print_json(stream, json_string_nocheck(valid));
    free(valid);
}

/* The columns that readCells in cells.js names. */
static void print_index_row(FILE *stream, const struct page *page, struct page_cell cell, json_t *strings,
                            json_t *digests) {
    const struct record *record = cell.record;
    json_t *brief = record_field(record, "brief"); /* whole: the page has room for it */
    char *text = json_is_string(brief) ? duplicate(json_string_value(brief)) : entry_text(record, false);
    json_decref(brief);
    char *limit = excerpt_limit(record);
    const size_t places[] = {cell.member,
                             pooled(strings, record->test),
                             pooled(strings, record->variant),
                             (size_t)get_integer(page->flag_places, record->flags_key),
                             record->width > 0 ? (size_t)record->width : 0,
                             record->verdict,
                             pooled(strings, mark_names[record->mark]),
                             pooled(strings, text),
                             pooled(strings, limit),
                             pooled(strings, record->reason)};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        print_place(stream, i ? ',' : '[', places[i]);
    print_number(stream, record->limit_used);
    print_number(stream, record->max_ulp);
    print_place(stream, ',', pooled(digests, record->order_dependent ? "" : record->digest));
    fputc(']', stream);
    free(text);
    free(limit);
}

static void print_index(FILE *stream, const struct page *page) {
    json_t *strings = json_object(), *digests = json_object();
    pooled(digests, ""); /* 0 is none */
    fputs("<script type=\"application/json\" id=\"index\">{\"rows\":[", stream);
    for (size_t i = 0; i < page->cell_count; i++) {
        fputs(i ? ",\n" : "", stream);
        print_index_row(stream, page, page->cells[i], strings, digests);
    }
    fputs("],\"strings\":[", stream);
    for (void *at = json_object_iter(strings); at; at = json_object_iter_next(strings, at)) {
        fputs(at == json_object_iter(strings) ? "" : ",", stream);
        print_string(stream, json_object_iter_key(at));
    }
    fputs("]}</script>\n", stream);
    json_decref(strings);
    json_decref(digests);
}

/* Flags and widths mostly give the same histogram and the same worst case. So a record's line is cut before
 * each key, equal pieces are stored once, and the record is the list of its pieces. Its command follows. */
static void print_record(FILE *stream, const struct page *page, struct page_cell cell, json_t *pieces,
                         json_t *words) {
    fputc('[', stream);
    for (const char *at = cell.record->line, *end; *at; at = end) {
        end = strstr(at + 1, ",\"");
        end = end ? end : at + strlen(at);
        print_place(stream, at == cell.record->line ? '[' : ',',
                    pooled_bytes(pieces, at, (size_t)(end - at)));
    }
    fputs("],", stream);
    struct strings command = excerpt_rerun(&page->members[cell.member].source->results, cell.record);
    for (size_t i = 0; i < command.count; i++)
        print_place(stream, i ? ',' : '[', pooled(words, command.items[i]));
    fputs("]]\n", stream);
    strings_free(&command);
}

static void print_records(FILE *stream, const struct page *page) {
    json_t *pieces = json_object(), *words = json_object();
    fputs("<script type=\"text/plain\" id=\"records\">", stream);
    for (size_t i = 0; i < page->cell_count; i++)
        print_record(stream, page, page->cells[i], pieces, words);
    fputs("</script>\n<script type=\"text/plain\" id=\"pieces\">", stream);
    for (void *at = json_object_iter(pieces); at; at = json_object_iter_next(pieces, at)) {
        print_json_in_html(stream, json_object_iter_key(at));
        fputc('\n', stream);
    }
    fputs("</script>\n<script type=\"text/plain\" id=\"words\">", stream);
    for (void *at = json_object_iter(words); at; at = json_object_iter_next(words, at)) {
        print_string(stream, json_object_iter_key(at));
        fputc('\n', stream);
    }
    fputs("</script>\n", stream);
    json_decref(pieces);
    json_decref(words);
}

void write_html(const struct report *report, FILE *stream) {
    struct page page;
    fprintf(stream, "%s<style>\n%s</style>\n%s", html_head, html_style, html_body);
    fputs("<script type=\"application/json\" id=\"report\">", stream);
    print_json(stream, page_describe(&page, report));
    fputs("</script>\n", stream);
    print_index(stream, &page);
    print_records(stream, &page);
    fprintf(stream, "<script>\n%s</script>\n</html>\n", html_script);
    page_free(&page);
}
