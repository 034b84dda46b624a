#include "reports/terminal/kernel_table.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/record/cause.h"

enum { MOST_QUIET_ROWS = 30, NAME_COLUMNS = 24, COLUMNS = 7, NUMBERS = 3 /* columns after the name */ };

struct device_replays {
    size_t same, all;
    bool fails;
};

/* The cells of one kernel of one case file. */
struct kernel_row {
    const struct record *worst;
    size_t launches;
    double max_ulp, normwise;
    struct device_replays *devices; /* by id */
    size_t device_count;
};

static int by_kernel(const struct record *a, const struct record *b) {
    const int order = strverscmp(a->source, b->source);
    return order                              ? order
           : a->kernel_line != b->kernel_line ? a->kernel_line - b->kernel_line
                                              : strcmp(a->kernel, b->kernel);
}

static int by_launch(const void *first, const void *second) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    const int order = by_kernel(a, b);
    return order ? order : strverscmp(a->test, b->test);
}

static void add_record(struct kernel_row *row, const struct record *record, bool has_first_flags) {
    while (row->device_count <= (size_t)record->device)
        APPEND(row->devices, row->device_count, (struct device_replays){0});
    struct device_replays *device = &row->devices[record->device];
    const bool fails = is_failure(record->verdict);
    device->fails |= fails;
    if (!row->worst || record->verdict > row->worst->verdict ||
        (record->verdict == row->worst->verdict && record->location_count && !row->worst->location_count))
        row->worst = record;
    if (has_first_flags && record->recorded_misses != NO_INDEX) {
        device->all++;
        device->same += record->recorded_misses == 0;
    }
    /* The oracle is the same kernel, so with a race or the like it is as wrong, and the error seems small. */
    const bool has_figures =
        (has_first_flags || fails) && !(record->oracle && (record->causes & KERNEL_FAULTS));
    for (size_t i = 0; has_figures && i < record->output_count; i++) {
        row->max_ulp = fmax(row->max_ulp, record->outputs[i].max_ulp);
        row->normwise = fmax(row->normwise, record->outputs[i].normwise);
    }
}

/* "fail", or "fail on 0, 2" if other devices do not. */
static char *verdict_words(const struct kernel_row *row, size_t device_count) {
    struct text text = {0};
    size_t failing = 0;
    for (size_t d = 0; d < row->device_count; d++)
        if (row->devices[d].fails)
            text_add(&text, "%s%zu", failing++ ? "," : " on ", d);
    char *words = format("%s%s", verdict_names[row->worst->verdict],
                         failing && failing < device_count ? text.data : "");
    free(text.data);
    return words;
}

/* "same", "differ", "same on 0,2" where that tells it all, or "4 of 6 same". */
static char *replay_words(const struct kernel_row *row) {
    struct text devices = {0};
    size_t same = 0, all = 0, same_by_device = 0;
    for (const struct device_replays *device = row->devices; device < row->devices + row->device_count;
         device++) {
        same += device->same;
        all += device->all;
        if (device->all && device->same == device->all) {
            text_add(&devices, "%s%td", same_by_device ? "," : "", device - row->devices);
            same_by_device += device->same;
        }
    }
    char *words = all == 0                 ? duplicate("-")
                  : same == all            ? duplicate("same")
                  : same == 0              ? duplicate("differ")
                  : same == same_by_device ? format("same on %s", devices.data)
                                           : format("%zu of %zu same", same, all);
    free(devices.data);
    return words;
}

/* The file is named without its folder, so that a row fits on a line. */
static char *place_of(const struct record *record) {
    const struct source_location *found =
        is_failure(record->verdict) && record->location_count ? record->locations : NULL;
    const char *file = found ? found->file : record->source, *slash = strrchr(file, '/');
    const int line = found ? found->line : record->kernel_line;
    return format("%s%s%.0d", slash ? slash + 1 : file, line ? ":" : "", line);
}

static void add_row(struct strings *cells, const struct kernel_row *row, size_t device_count) {
    strings_add(cells, row->worst->kernel);
    strings_adopt(cells, format("%zu", row->launches));
    strings_adopt(cells, isnan(row->max_ulp) ? duplicate("-") : short_number(row->max_ulp));
    strings_adopt(cells, isnan(row->normwise) ? duplicate("-") : format("%.1g", row->normwise));
    strings_adopt(cells, verdict_words(row, device_count));
    strings_adopt(cells, replay_words(row));
    strings_adopt(cells, place_of(row->worst));
}

/* The first row is the heading, and those from `first_failing` on are red. */
static void print_cells(struct table_style style, const struct strings *cells, size_t first_failing) {
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < cells->count; i++)
        widths[i % COLUMNS] = (int)larger(widths[i % COLUMNS], text_columns(cells->items[i]));
    for (size_t i = 0; i < cells->count; i++) {
        const size_t row = i / COLUMNS, column = i % COLUMNS;
        const enum ink ink = row == 0 ? INK_BOLD : row >= first_failing ? INK_RED : INK_PLAIN;
        if (column == 0) {
            print_row_name(style, ink, (int)smaller(widths[0] + 1, NAME_COLUMNS), cells->items[i]);
            continue;
        }
        fputs(column == 1 ? "" : "  ", style.stream);
        print_padded(style, ink,
                     column == COLUMNS - 1 ? 0
                     : column > NUMBERS    ? -widths[column]
                                           : widths[column],
                     cells->items[i]);
        fputs(column == COLUMNS - 1 ? "\n" : "", style.stream);
    }
}

static struct kernel_row *rows_of(const struct results *results, size_t *row_count, size_t *device_count) {
    const struct strings *flag_sets = &results->head.run.flag_sets;
    const struct record **sorted = allocate(results->count, sizeof(const struct record *));
    struct kernel_row *rows = NULL;
    size_t count = 0;
    for (const struct record *record = results->records; record < results->records + results->count;
         record++) {
        if (*record->kernel) {
            *device_count += count == 0 || sorted[count - 1]->device != record->device;
            sorted[count++] = record;
        }
    }
    qsort(sorted, count, sizeof(const struct record *), by_launch);
    for (size_t i = 0; i < count; i++) {
        const bool is_new = i == 0 || by_kernel(sorted[i - 1], sorted[i]) != 0;
        if (is_new)
            APPEND(rows, *row_count, (struct kernel_row){.max_ulp = NAN, .normwise = NAN});
        rows[*row_count - 1].launches += is_new || strcmp(sorted[i - 1]->test, sorted[i]->test) != 0;
        add_record(&rows[*row_count - 1], sorted[i],
                   !flag_sets->count || strcmp(sorted[i]->flags, flag_sets->items[0]) == 0);
    }
    free(sorted);
    return rows;
}

/* Those that fail come last, where the eye is. */
void kernel_table_print(struct table_style style, const struct results *results) {
    size_t count = 0, device_count = 0, quiet = 0;
    struct kernel_row *rows = rows_of(results, &count, &device_count);
    if (count == 0)
        return;
    struct strings cells =
        strings_split("kernel,launches,worst ulp,normwise,verdict,recorded bits,line", ",");
    for (size_t i = 0; i < count; i++)
        if (!is_failure(rows[i].worst->verdict) && (++quiet <= MOST_QUIET_ROWS || style.verbose))
            add_row(&cells, &rows[i], device_count);
    const size_t first_failing = cells.count / COLUMNS;
    for (size_t i = 0; i < count; i++) {
        if (is_failure(rows[i].worst->verdict))
            add_row(&cells, &rows[i], device_count);
        free(rows[i].devices);
    }
    fputc('\n', style.stream);
    print_cells(style, &cells, first_failing);
    if (quiet >= first_failing)
        print_owned(style, INK_FAINT, 0, 2,
                    format("%zu more kernels do not fail; --verbose shows each.", quiet + 1 - first_failing));
    strings_free(&cells);
    free(rows);
}
