/* The data of the HTML report, which reports/html/cells.js reads. */
#pragma once

#include "reports/formats/report.h"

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

/* Any bytes as a JSON string. */
json_t *page_string(const char *string);
/* Fills `page`, and returns all that is not cells: devices, flag sets, fleets, speeds and changes. */
json_t *page_describe(struct page *page, const struct report *report);
void page_free(struct page *page);
