/* HTML: one file that holds the page of reports/html/ and its data. */
#include <math.h>
#include <string.h>

#include "harness/base/embed.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "reports/diff/fault_changes.h"
#include "reports/faults/entry.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"
#include "reports/faults/trades.h"
#include "reports/formats/escape.h"
#include "reports/formats/report.h"

/* The assembler reads the files; ci/report.mk rebuilds this one when they change. */
#define FILE_BYTES(name) ".incbin \"reports/html/" name "\"\n"

EMBED(html_head, FILE_BYTES("head.html"));
EMBED(html_style, FILE_BYTES("style.css"));
EMBED(html_body, FILE_BYTES("body.html"));
EMBED(html_script,
      FILE_BYTES("dom.js") FILE_BYTES("cells.js") FILE_BYTES("address.js") FILE_BYTES("charts.js")
          FILE_BYTES("detail.js") FILE_BYTES("summary.js") FILE_BYTES("heat.js") FILE_BYTES("legend.js")
              FILE_BYTES("speed.js") FILE_BYTES("devices.js") FILE_BYTES("changes.js") FILE_BYTES("main.js"));

/* The cells of the page, by their number there: the report's own, then the old side of each change. */
struct page {
    const struct report *report;
    struct member *members; /* the collection's, then those of the old results */
    size_t member_count;
    struct page_cell {
        const struct record *record;
        size_t member;
    } * cells;
    size_t cell_count;
    json_t *flag_places; /* flags_key -> its place among the page's flag sets */
};

static json_t *page_string(const char *string) {
    char *valid = valid_utf8(string);
    json_t *json = json_string_nocheck(valid);
    free(valid);
    return json;
}

static json_t *owned_string_json(char *string) {
    json_t *json = page_string(string);
    free(string);
    return json;
}

static json_t *strings_json(const struct strings *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, page_string(list->items[i]));
    return array;
}

static json_t *source_json(const struct results_file *source) {
    return json_pack("{so so}", "path", page_string(source->path), "run",
                     form_to_json(&run_form, &source->results.head.run));
}

static json_t *device_json(const struct page *page, size_t place) {
    const struct report *report = page->report;
    const struct member *member = &page->members[place];
    json_t *json =
        json_pack("{so s{}}", "description", form_to_json(&device_form, member->device), "verdicts");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        set_integer(json_object_get(json, "verdicts"), verdict_names[verdict],
                    (int64_t)member->verdicts[verdict]);
    set_integer(json, "failures", (int64_t)member->failures);
    if (place < report->collection.count) {
        set_string(json, "label", member->label);
        set_integer(json, "source", member->source - report->collection.sources);
        set_integer(json, "twin", (int64_t)report->fleets.twin[place]);
        set_integer(json, "firstRun", (int64_t)report->fleets.first_run[place]);
        set_bool(json, "odd", report->fleets.odd[place]);
    } else {
        set_owned_string(json, "label", format("%s, in %s", member->device->name, report->old.path));
        set_integer(json, "source", (int64_t)report->collection.source_count);
        set_bool(json, "old", true);
    }
    return json;
}

static void add_flag_set(struct page *page, json_t *sets, const json_t *spellings, const char *key) {
    const char *set = json_string_value(json_object_get(spellings, key));
    if (!set || json_object_get(page->flag_places, key))
        return;
    char *label = flags_label(set, false);
    set_integer(page->flag_places, key, (int64_t)json_array_size(sets));
    json_array_append_new(sets, json_pack("{ss ss}", "flags", set, "label", label ? label : set));
    free(label);
}

/* No flags come first, then the sets that the runs asked for, in their order. */
static json_t *flag_sets_json(struct page *page) {
    const struct collection *collection = &page->report->collection;
    json_t *sets = json_array(), *spellings = json_object(); /* flags_key -> flags */
    for (size_t i = page->cell_count; i-- > 0;)
        set_string(spellings, page->cells[i].record->flags_key, page->cells[i].record->flags);
    add_flag_set(page, sets, spellings, "");
    for (size_t s = 0; s < collection->source_count; s++) {
        const struct strings *asked = &collection->sources[s].results.head.run.flag_sets;
        for (size_t i = 0; i < asked->count; i++) {
            char *key = flags_key(asked->items[i]);
            add_flag_set(page, sets, spellings, key);
            free(key);
        }
    }
    for (size_t i = 0; i < page->cell_count; i++)
        add_flag_set(page, sets, spellings, page->cells[i].record->flags_key);
    json_decref(spellings);
    return sets;
}

static json_t *findings_json(const struct report *report) {
    json_t *findings = json_array();
    for (size_t i = 0; i < report->fleets.finding_count; i++) {
        const struct fleet_finding *finding = &report->fleets.findings[i];
        json_array_append_new(findings,
                              json_pack("{so sb sb so}", "text", page_string(finding->text), "alarming",
                                        finding->alarming, "headline", finding->is_headline, "examples",
                                        strings_json(&finding->examples)));
    }
    return findings;
}

/* Each is [kind, cell, reference, speed]. */
static json_t *trades_json(const struct collection *collection) {
    json_t *json = json_array();
    json_int_t first_cell = 0;
    for (size_t m = 0; m < collection->count; m++) {
        const struct member *member = &collection->members[m];
        size_t count;
        struct trade *trades = trades_of(member, &count);
        for (size_t i = 0; i < count; i++)
            json_array_append_new(
                json, json_pack("[sIIf]", trades[i].kind, first_cell + (trades[i].cell - member->records),
                                first_cell + (trades[i].reference - member->records), trades[i].speed));
        first_cell += (json_int_t)member->count;
        free(trades);
    }
    return json;
}

/* `first_cell` is the number of the member's first record. */
static json_t *fault_json(const struct member *member, json_int_t first_cell, const struct fault *fault) {
    const struct record *example = fault_example(&member->source->results, fault);
    json_t *json = form_to_json(&fault_form, fault), *cells = json_array();
    for (size_t i = 0; i < member->count; i++)
        if (is_failure(member->records[i].verdict) && record_shows(&member->records[i], fault))
            json_array_append_new(cells, json_integer(first_cell + (json_int_t)i));
    json_object_del(json, "tests");
    json_object_set_new(json, "cells", cells);
    if (example)
        set_integer(json, "exampleCell", first_cell + (example - member->records));
    return json;
}

static json_t *faults_json(const struct collection *collection) {
    json_t *json = json_array();
    json_int_t first_cell = 0;
    for (size_t m = 0; m < collection->count; m++) {
        const struct member *member = &collection->members[m];
        for (const struct fault *fault = NULL; member_next_fault(member, &fault);) {
            json_t *item = fault_json(member, first_cell, fault);
            set_integer(item, "member", (int64_t)m);
            json_array_append_new(json, item);
        }
        first_cell += (json_int_t)member->count;
    }
    return json;
}

/* The words that stand for failures on this page, with their meanings. */
static json_t *failure_words_json(const struct page *page) {
    json_t *json = json_object();
    for (size_t i = 0; i < page->cell_count; i++) {
        const struct failure_words *why = failure_words_of(page->cells[i].record);
        if (why)
            set_string(json, why->word, why->meaning);
    }
    return json;
}

static json_t *ranks_json(void) {
    json_t *json = json_array();
    for (int rank = RANK_ORDINARY; rank <= RANK_FORMAL; rank++)
        json_array_append_new(json, json_string(rank_words(rank)));
    return json;
}

/* Adds an old record to the page, and returns its number. */
static json_t *add_old_cell(struct page *page, const struct record *record) {
    size_t member = page->report->collection.count;
    while (page->members[member].id != record->device)
        member++;
    APPEND(page->cells, page->cell_count, (struct page_cell){record, member});
    return json_integer((json_int_t)page->cell_count - 1);
}

static json_t *pair_json(const struct device_pair *pair) {
    char *summary = pair->old_device && pair->new_device
                        ? format("Paired by %s. %zu of %zu cells on both sides are unchanged.",
                                 pair->paired_by, pair->unchanged, pair->compared)
                        : duplicate("");
    return json_pack("{so so}", "title", owned_string_json(report_pair_title(pair)), "summary",
                     owned_string_json(summary));
}

/* Each is [pair, heading, worse, title, words, new cell]. */
static json_t *fault_changes_json(const struct diff *diff) {
    struct fault_changes changes = fault_changes_of(diff);
    json_t *json = json_array();
    for (size_t i = 0; i < changes.count; i++) {
        const struct fault_change *change = &changes.items[i];
        json_array_append_new(json, json_pack("[IsbooI]", (json_int_t)change->pair,
                                              fate_names[change->fate].heading, change->fate <= FATE_WORSE,
                                              page_string(change->fault->title),
                                              owned_string_json(fault_change_text(change)),
                                              (json_int_t)(change->example->new - diff->new->records)));
    }
    fault_changes_free(&changes);
    return json;
}

/* A change is [pair, kind, worse, words, new cell, old cell]. */
static json_t *diff_json(struct page *page) {
    const struct diff *diff = &page->report->diff;
    const struct record *new_records = page->report->collection.sources[0].results.records;
    json_t *kinds = json_array(), *pairs = json_array(), *changes = json_array();
    for (size_t i = 0; i < CHANGE_KIND_COUNT; i++)
        json_array_append_new(kinds, json_string(change_names[i].heading));
    for (size_t i = 0; i < diff->pair_count; i++)
        json_array_append_new(pairs, pair_json(&diff->pairs[i]));
    for (size_t i = 0; i < diff->count; i++) {
        const struct change *change = &diff->changes[i];
        json_array_append_new(changes,
                              json_pack("[Iibooo]", (json_int_t)change->pair, (int)change->kind,
                                        change->worse, owned_string_json(change_text(change)),
                                        change->new ? json_integer(change->new - new_records) : json_null(),
                                        change->old ? add_old_cell(page, change->old) : json_null()));
    }
    return json_pack("{so sb so so so so so}", "verdict", owned_string_json(diff_verdict(diff)), "clean",
                     !diff->worse && !diff->undecided.count, "notes", strings_json(&diff->notes), "kinds",
                     kinds, "pairs", pairs, "faults", fault_changes_json(diff), "changes", changes);
}

/* Fills `page`, and returns all that is not cells: devices, faults, flag sets, fleets, speeds and changes. */
static json_t *page_describe(struct page *page, const struct report *report) {
    *page = (struct page){.report = report, .flag_places = json_object()};
    for (size_t m = 0; m < report->collection.count; m++) {
        const struct member *member = &report->collection.members[m];
        APPEND(page->members, page->member_count, *member);
        for (size_t i = 0; i < member->count; i++)
            APPEND(page->cells, page->cell_count, (struct page_cell){&member->records[i], m});
    }
    members_append(&page->members, &page->member_count, &report->old);

    json_t *verdicts = json_array(), *devices = json_array(), *sources = json_array();
    for (size_t i = 0; i < report->collection.source_count; i++)
        json_array_append_new(sources, source_json(&report->collection.sources[i]));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_array_append_new(verdicts, json_string(verdict_names[verdict]));
    for (size_t m = 0; m < page->member_count; m++)
        json_array_append_new(devices, device_json(page, m));
    json_t *json =
        json_pack("{sI so so so so so so}", "cellCount", (json_int_t)page->cell_count, "verdicts", verdicts,
                  "devices", devices, "sources", sources, "warnings", strings_json(&report->warnings),
                  "findings", findings_json(report), "trades", trades_json(&report->collection));
    json_object_set_new(json, "faults", faults_json(&report->collection));
    json_object_set_new(json, "ranks", ranks_json());
    json_object_set_new(json, "failureWords", failure_words_json(page));
    if (report->old.path) {
        json_array_append_new(sources, source_json(&report->old));
        json_object_set_new(json, "diff", diff_json(page));
    }
    json_object_set_new(json, "flagSets", flag_sets_json(page));
    return json;
}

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

/* The columns that readCells in cells.js names. */
static void print_index_row(FILE *stream, const struct page *page, struct page_cell cell, json_t *strings,
                            json_t *digests) {
    const struct record *record = cell.record;
    const struct failure_words *why = failure_words_of(record);
    const char *const texts[] = {record->test,  record->variant, mark_names[record->mark],
                                 record->brief, record->reason,  why ? why->word : ""};
    const char *digest = record->order_dependent ? "" : record->digest;
    fprintf(stream, "[%zu,%d,%d,%d,%d,%d", cell.member,
            (int)get_integer(page->flag_places, record->flags_key), record->width, record->verdict,
            record->correctly_rounded, record->all_inputs);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        print_place(stream, ',', strings, texts[i], strlen(texts[i]));
    print_number(stream, record->limit_used);
    print_number(stream, record->max_ulp);
    print_number(stream, record->limit_ulp);
    print_place(stream, ',', digests, digest, strlen(digest));
    fputc(']', stream);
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
    free(page.members);
    free(page.cells);
    json_decref(page.flag_places);
}

static const struct report_format html_format = {
    .name = "html",
    .extension = ".html",
    .help = "every cell, to explore in a browser; one file that works offline",
    .write = write_html,
};
REGISTER_FORMAT(html_format)
