/* HTML: one file that holds the page of reports/html/ and its data. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/excerpt.h"
#include "reports/formats/escape.h"
#include "reports/html/html_data.h"
#include "reports/html/pool.h"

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
static void print_index_row(FILE *stream, const struct page *page, struct page_cell cell,
                            struct pool *strings, struct pool *digests) {
    const struct record *record = cell.record;
    json_t *brief = excerpt_rare_field(record, "brief"); /* whole: the page has room for it */
    char *text = json_is_string(brief) ? duplicate(json_string_value(brief)) : entry_text(record, false);
    json_decref(brief);
    char *limit = excerpt_limit(record);
    const size_t places[] = {cell.member,
                             pool_add(strings, record->test),
                             pool_add(strings, record->variant),
                             (size_t)get_integer(page->flag_places, record->flags_key),
                             record->width > 0 ? (size_t)record->width : 0,
                             record->verdict,
                             pool_add(strings, mark_names[record->mark]),
                             pool_add(strings, text),
                             pool_add(strings, limit),
                             pool_add(strings, record->reason)};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        print_place(stream, i ? ',' : '[', places[i]);
    print_number(stream, record->limit_used);
    print_number(stream, record->max_ulp);
    print_place(stream, ',', pool_add(digests, record->order_dependent ? "" : record->digest));
    fputc(']', stream);
    free(text);
    free(limit);
}

static void print_index(FILE *stream, const struct page *page) {
    struct pool strings = {0}, digests = {0};
    pool_add(&digests, ""); /* 0 is none */
    fputs("<script type=\"application/json\" id=\"index\">{\"rows\":[", stream);
    for (size_t i = 0; i < page->cell_count; i++) {
        fputs(i ? ",\n" : "", stream);
        print_index_row(stream, page, page->cells[i], &strings, &digests);
    }
    fputs("],\"strings\":[", stream);
    for (size_t i = 0; i < strings.count; i++) {
        fputs(i ? "," : "", stream);
        print_string(stream, pool_string(&strings, i));
    }
    fputs("]}</script>\n", stream);
    pool_free(&strings);
    pool_free(&digests);
}

/* Flags and widths mostly give the same histogram and the same worst case. So a record's line is cut before
 * each key, equal pieces are stored once, and the record is the list of its pieces. Its command follows. */
static void print_record(FILE *stream, const struct page *page, struct page_cell cell, struct pool *pieces,
                         struct pool *words) {
    fputc('[', stream);
    for (const char *at = cell.record->line, *end; *at; at = end) {
        end = strstr(at + 1, ",\"");
        end = end ? end : at + strlen(at);
        print_place(stream, at == cell.record->line ? '[' : ',',
                    pool_add_bytes(pieces, at, (size_t)(end - at)));
    }
    fputs("],", stream);
    struct strings command = excerpt_rerun(&page->members[cell.member].source->results, cell.record);
    for (size_t i = 0; i < command.count; i++)
        print_place(stream, i ? ',' : '[', pool_add(words, command.items[i]));
    fputs("]]\n", stream);
    strings_free(&command);
}

/* A string a line. Frees the pool. */
static void print_pool(FILE *stream, const char *id, struct pool *pool, void (*print)(FILE *, const char *)) {
    fprintf(stream, "<script type=\"text/plain\" id=\"%s\">", id);
    for (size_t i = 0; i < pool->count; i++) {
        print(stream, pool_string(pool, i));
        putc_unlocked('\n', stream);
    }
    fputs("</script>\n", stream);
    pool_free(pool);
}

static void print_records(FILE *stream, const struct page *page) {
    struct pool pieces = {0}, words = {0};
    fputs("<script type=\"text/plain\" id=\"records\">", stream);
    for (size_t i = 0; i < page->cell_count; i++)
        print_record(stream, page, page->cells[i], &pieces, &words);
    fputs("</script>\n", stream);
    print_pool(stream, "pieces", &pieces, print_json_in_html);
    print_pool(stream, "words", &words, print_string);
}

/* The records are most of the file. They come last, so that the page is on screen before they are read. */
void write_html(const struct report *report, FILE *stream) {
    struct page page;
    fprintf(stream, "%s<style>\n%s</style>\n%s", html_head, html_style, html_body);
    fputs("<script type=\"application/json\" id=\"report\">", stream);
    print_json(stream, page_describe(&page, report));
    fputs("</script>\n", stream);
    print_index(stream, &page);
    fprintf(stream, "<script>\n%s</script>\n", html_script);
    print_records(stream, &page);
    fputs("</html>\n", stream);
    page_free(&page);
}

static const struct report_format html_format = {
    .name = "html",
    .extension = ".html",
    .help = "every cell, to explore in a browser; one file that works offline",
    .write = write_html,
};
REGISTER_FORMAT(html_format)
