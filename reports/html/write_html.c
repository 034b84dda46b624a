/* HTML: one file that holds the page of reports/html/ and its data. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/rerun.h"
#include "reports/formats/escape.h"
#include "reports/html/html_data.h"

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

/* The page stores each string once. `numbers` maps those seen so far to their places, in order. */
static void print_place(FILE *stream, char before, json_t *numbers, const char *string, size_t length) {
    json_t *place = json_object_getn(numbers, string, length);
    if (!place) {
        place = json_integer((json_int_t)json_object_size(numbers));
        json_object_setn_new_nocheck(numbers, string, length, place);
    }
    fprintf(stream, "%c%" JSON_INTEGER_FORMAT, before, json_integer_value(place));
}

static void print_number(FILE *stream, double value) {
    if (isfinite(value))
        fprintf(stream, ",%.7g", value);
    else
        fputs(",null", stream);
}

static void print_json(FILE *stream, const char *id, json_t *value) {
    char *line = json_line(value);
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    print_json_in_html(stream, line);
    fputs("</script>\n", stream);
    free(line);
    json_decref(value);
}

/* Why a cell fails whose largest finite error is within the limit, where that number would mislead. */
static const char *fault_word(const struct record *record) {
    static const char *const words[FAILURE_KIND_COUNT] = {
        [FAILURE_NOT_FINITE] = "NaN", [FAILURE_EDGE_CASE] = "edge", [FAILURE_ZERO_SIGN] = "\u00b10"};
    const char *word = words[record->failure_kind];
    return word && record->verdict == VERDICT_FAIL && !(record->limit_used > 1) ? word : "";
}

/* The columns that readCells in cells.js names. */
static void print_index_row(FILE *stream, const struct page *page, struct page_cell cell, json_t *strings,
                            json_t *digests) {
    const struct record *record = cell.record;
    char *text = *record->brief ? duplicate(record->brief) : entry_text(record, false),
         *limit = limit_text(record);
    const char *const texts[] = {record->test, record->variant, mark_names[record->mark], text,
                                 limit,        record->reason,  fault_word(record)};
    const char *digest = record->order_dependent ? "" : record->digest;
    fprintf(stream, "[%zu,%d,%d,%d", cell.member, (int)get_integer(page->flag_places, record->flags_key),
            record->width, record->verdict);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        print_place(stream, ',', strings, texts[i], strlen(texts[i]));
    print_number(stream, record->limit_used);
    print_number(stream, record->max_ulp);
    print_place(stream, ',', digests, digest, strlen(digest));
    fputc(']', stream);
    free(text);
    free(limit);
}

/* Frees `numbers`. */
static void print_strings(FILE *stream, const char *id, json_t *numbers) {
    json_t *list = json_array();
    for (void *at = json_object_iter(numbers); at; at = json_object_iter_next(numbers, at))
        json_array_append_new(list, page_string(json_object_iter_key(at)));
    print_json(stream, id, list);
    json_decref(numbers);
}

static void print_index(FILE *stream, const struct page *page) {
    json_t *strings = json_object(), *digests = json_pack("{si}", "", 0); /* 0 is none */
    fputs("<script type=\"application/json\" id=\"index\">[", stream);
    for (size_t i = 0; i < page->cell_count; i++) {
        fputs(i ? ",\n" : "", stream);
        print_index_row(stream, page, page->cells[i], strings, digests);
    }
    fputs("]</script>\n", stream);
    print_strings(stream, "strings", strings);
    json_decref(digests);
}

/* Flags and widths mostly give the same histogram and the same worst case. So a record's line is cut before
 * each key, and the record is the list of its pieces. The words of its command follow. */
static void print_record(FILE *stream, const struct page *page, struct page_cell cell, json_t *pieces) {
    char *line = record_text(cell.record);
    fputc('[', stream);
    for (const char *at = line, *end; *at; at = end) {
        end = strstr(at + 1, ",\"");
        end = end ? end : at + strlen(at);
        print_place(stream, at == line ? '[' : ',', pieces, at, (size_t)(end - at));
    }
    fputs("],", stream);
    struct strings command = rerun_words(&page->members[cell.member].source->results, cell.record);
    for (size_t i = 0; i < command.count; i++)
        print_place(stream, i ? ',' : '[', pieces, command.items[i], strlen(command.items[i]));
    fputs("]]\n", stream);
    strings_free(&command);
    free(line);
}

static void print_records(FILE *stream, const struct page *page) {
    json_t *pieces = json_object();
    fputs("<script type=\"text/plain\" id=\"records\">", stream);
    for (size_t i = 0; i < page->cell_count; i++)
        print_record(stream, page, page->cells[i], pieces);
    fputs("</script>\n", stream);
    print_strings(stream, "pieces", pieces);
}

/* The records are most of the file. They come last, so that the page is on screen before they are read. */
static void write_html(const struct report *report, FILE *stream) {
    struct page page;
    fprintf(stream, "%s<style>\n%s</style>\n%s", html_head, html_style, html_body);
    print_json(stream, "report", page_describe(&page, report));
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
