#include "harness/cli/live_table.h"

#include "harness/base/memory.h"
#include "reports/faults/faults.h"

enum { MOST_TOLD = 5 }; /* grave faults of a device */

struct pending_test {
    size_t awaited;  /* cells */
    size_t *records; /* places in the results */
    size_t count;
};

struct pending_device {
    json_t *places; /* test name -> place in `tests` */
    struct pending_test *tests;
    size_t count, printed;
    struct strings flag_sets;
    struct strings told; /* the ids of the grave faults that were announced */
};

struct live_table {
    const struct results *results;
    struct table_style style;
    struct progress *progress;
    struct pending_device *devices; /* in the order of the results' */
    size_t device_count, current, seen;
    struct device_table *open; /* the current device's, once its heading is out */
};

static struct pending_device *find_device(struct live_table *table, int id) {
    size_t d = 0;
    while (d + 1 < table->device_count && table->results->head.devices[d].id != id)
        d++;
    return &table->devices[d];
}

static struct pending_test *find_test(struct live_table *table, int id, const char *name, const char *flags) {
    struct pending_device *device = find_device(table, id);
    strings_add_new(&device->flag_sets, flags);
    const json_t *known = json_object_get(device->places, name);
    if (known)
        return &device->tests[json_integer_value(known)];
    json_object_set_new_nocheck(device->places, name, json_integer((json_int_t)device->count));
    APPEND(device->tests, device->count, (struct pending_test){0});
    return &device->tests[device->count - 1];
}

/* They borrow from the results. The caller frees the array. */
static struct records records_of(const struct live_table *table, const struct pending_test *test) {
    const struct records records = {allocate(test->count, sizeof *records.items), test->count};
    for (size_t i = 0; i < test->count; i++)
        records.items[i] = table->results->records[test->records[i]];
    return records;
}

/* A row waits for all before it, and a large run takes minutes. Grave faults do not wait. */
static void tell_grave_faults(struct live_table *table, int id, const struct pending_test *test) {
    struct pending_device *device = find_device(table, id);
    bool fails = false;
    for (size_t i = 0; i < test->count; i++)
        fails |= is_failure(table->results->records[test->records[i]].verdict);
    if (!fails || device->count <= ALL_ROWS_UP_TO)
        return;
    const struct records records = records_of(table, test);
    struct results own = faults_of_test(records);
    for (size_t i = 0; i < own.head.fault_count && device->told.count < MOST_TOLD; i++) {
        const struct fault *fault = &own.head.faults[i];
        if (fault->rank != RANK_ORDINARY || !strings_add_new(&device->told, fault->id))
            continue;
        char *news = format("  grave fault on device %d: %s", id, fault->title), *safe = printable(news);
        progress_tell(table->progress, safe);
        free(safe);
        free(news);
    }
    results_free(&own);
    free(records.items);
}

static void take_records(struct live_table *table, bool awaited) {
    for (; table->seen < table->results->count; table->seen++) {
        const struct record *record = &table->results->records[table->seen];
        struct pending_test *test = find_test(table, record->device, record->test, record->flags);
        APPEND(test->records, test->count, table->seen);
        if (awaited && test->awaited > 0 && --test->awaited == 0)
            tell_grave_faults(table, record->device, test);
    }
}

struct live_table *live_table_new(const struct results *results, const struct plan *plan,
                                  struct table_style style, struct progress *progress) {
    struct live_table *table = allocate(1, sizeof *table);
    *table = (struct live_table){
        .results = results, .style = style, .progress = progress, .device_count = results->head.device_count};
    table->devices = allocate(table->device_count, sizeof *table->devices);
    for (size_t d = 0; d < table->device_count; d++)
        table->devices[d].places = json_object();
    take_records(table, false);
    for (size_t j = 0; j < plan->job_count; j++) {
        const struct job *job = plan->jobs[j];
        for (size_t i = 0; i < job->cell_count; i++)
            find_test(table, job->device, job->cells[i].test, job->cells[i].flags)->awaited++;
    }
    return table;
}

static void print_test(struct live_table *table, const struct pending_device *device,
                       const struct pending_test *test) {
    if (test->count == 0)
        return;
    progress_clear(table->progress);
    if (!table->open)
        table->open =
            device_table_open(table->style, table->results, &table->results->head.devices[table->current],
                              &device->flag_sets, device->count);
    const struct records records = records_of(table, test);
    device_table_add_test(table->open, records);
    free(records.items);
}

static void print_ready(struct live_table *table, bool everything) {
    for (; table->current < table->device_count; table->current++) {
        struct pending_device *device = &table->devices[table->current];
        for (; device->printed < device->count && (everything || device->tests[device->printed].awaited == 0);
             device->printed++)
            print_test(table, device, &device->tests[device->printed]);
        if (device->printed < device->count)
            break;
        if (table->open)
            device_table_end(table->open);
        table->open = NULL;
    }
    fflush(table->style.stream);
}

void live_table_update(struct live_table *table) {
    take_records(table, true);
    print_ready(table, false);
}

void live_table_finish(struct live_table *table) {
    take_records(table, true);
    print_ready(table, true);
    for (size_t d = 0; d < table->device_count; d++) {
        for (size_t i = 0; i < table->devices[d].count; i++)
            free(table->devices[d].tests[i].records);
        free(table->devices[d].tests);
        json_decref(table->devices[d].places);
        strings_free(&table->devices[d].flag_sets);
        strings_free(&table->devices[d].told);
    }
    free(table->devices);
    free(table);
}
