#include "harness/cli/gate.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "reports/diff/diff_print.h"

static bool same_file(const char *a, const char *b) {
    char *first = realpath(a, NULL), *second = realpath(b, NULL);
    bool same = strcmp(first ? first : a, second ? second : b) == 0;
    free(first);
    free(second);
    return same;
}

bool gate_load(struct baseline *baseline, const struct measurement *measurement, struct error *error) {
    const char *path = measurement->baseline;
    bool update = measurement->update_baseline;
    *baseline = (struct baseline){.strict = measurement->strict};
    if (measurement->flaky.count && !update)
        return fail(error, "--flaky marks cells in a baseline: it needs --update-baseline");
    if (!path)
        return (!update && !measurement->strict) ||
               fail(error, "%s needs --baseline FILE", update ? "--update-baseline" : "--strict");
    if (update && measurement->shard.count)
        return fail(error,
                    "shards would overwrite each other's baseline: write each with -o, and join them with "
                    "'clgauge merge --compact'");
    if (measurement->output && same_file(path, measurement->output))
        return fail(error, "-o would overwrite the baseline %s; --update-baseline is the way to renew it",
                    path);
    return (!update || can_replace(path, error)) && baseline_load(baseline, path, update, error);
}

/* What was asked for, to hold a baseline's cells against. */
struct scope {
    const struct measurement *measurement;
    struct strings flag_keys;
    json_t *planned; /* a set of test and variant, for one device */
};

static char *variant_key(const char *test, const char *variant) {
    char *raw = format("%s\n%s", test, variant), *key = valid_utf8(raw);
    free(raw);
    return key;
}

static json_t *planned_variants(const struct plan *plan, int device) {
    json_t *set = json_object();
    for (size_t j = 0; j < plan->job_count; j++) {
        for (size_t i = 0; plan->jobs[j]->device == device && i < plan->jobs[j]->cell_count; i++) {
            char *key = variant_key(plan->jobs[j]->cells[i].test, plan->jobs[j]->cells[i].variant);
            json_object_set_new(set, key, json_true());
            free(key);
        }
    }
    return set;
}

static const char *without_dot(const char *path) {
    while (starts_with(path, "./"))
        path += 2;
    return strcmp(path, ".") == 0 ? "" : path;
}

static bool is_within(const char *source, const struct strings *paths) {
    source = without_dot(source);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = without_dot(paths->items[i]);
        size_t length = strlen(path);
        if (length == 0 ? *source != '/'
                        : starts_with(source, path) &&
                              (ends_with(path, "/") || !source[length] || source[length] == '/'))
            return true;
    }
    return false;
}

static bool was_asked_for(const struct scope *scope, const struct record *record) {
    const struct request *request = &scope->measurement->request;
    const struct strings *paths = scope->measurement->paths;
    if (!request_selects(request, record->test) || !strings_contain(&scope->flag_keys, record->flags_key))
        return false;
    json_t *source = record_field(record, "source");
    bool asked = json_is_string(source)
                     ? paths && is_within(json_string_value(source), paths)
                     : strcmp(scope->measurement->command, "run") == 0 && record->width >= 1 &&
                           record->width <= 16 && (request_widths(request) & WIDTH(record->width));
    json_decref(source);
    return asked;
}

/* A family runs under only some flag sets and widths unless it is told otherwise, and a baseline may hold
 * more from such a run. So a cell has vanished only if its variant is planned under none. */
static void find_vanished(struct baseline *baseline, size_t device, const struct scope *scope) {
    struct records records = baseline->counterparts[device].records;
    for (size_t i = 0; i < records.count; i++) {
        char *key = variant_key(records.items[i].test, records.items[i].variant);
        if (!json_object_get(scope->planned, key) && was_asked_for(scope, &records.items[i]))
            baseline_add_vanished(baseline, device, &records.items[i]);
        free(key);
    }
}

void gate_bind(struct baseline *baseline, const struct measurement *measurement,
               const struct session *session, const struct results *results, const struct plan *plan) {
    json_t *found = json_array();
    for (size_t i = 0; i < session->device_count; i++)
        json_array_append(found, session->devices[i].json);
    baseline_bind(baseline, results, found, &measurement->request.devices);
    json_decref(found);

    struct scope scope = {.measurement = measurement};
    struct strings sets = request_flag_sets(&measurement->request, FLAG_ANY);
    for (size_t i = 0; i < sets.count; i++)
        strings_adopt(&scope.flag_keys, flags_key(sets.items[i]));
    for (size_t i = 0; i < baseline->device_count; i++) {
        scope.planned = planned_variants(plan, (int)get_integer(json_array_get(results->devices, i), "id"));
        find_vanished(baseline, i, &scope);
        json_decref(scope.planned);
    }
    strings_free(&sets);
    strings_free(&scope.flag_keys);
}

void gate_print(struct table_style style, const struct baseline *baseline, const struct results *results) {
    if (!baseline->results.run)
        return;
    size_t marks[MARK_COUNT] = {0};
    for (size_t i = 0; i < results->count; i++)
        marks[results->records[i].mark]++;
    fputc('\n', style.stream);
    print_owned(style, INK_BOLD, 0, 2, format("Against the baseline %s", baseline->path));
    diff_print(style, &baseline->diff);
    struct text counts = {0};
    for (enum mark mark = MARK_NEW; mark < MARK_COUNT; mark++)
        if (marks[mark])
            text_add(&counts, "%s %zu %s", counts.length ? "," : "Cells:", marks[mark], mark_names[mark]);
    if (counts.length)
        print_owned(style, INK_PLAIN, 0, 0, format("%s.", counts.data));
    free(counts.data);
    diff_print_conclusion(style, &baseline->diff);
}

static bool matches_any(const char *test, const void *context) {
    const struct strings *patterns = context;
    for (size_t i = 0; i < patterns->count; i++)
        if (pattern_matches(patterns->items[i], test))
            return true;
    return false;
}

enum status gate_update(const struct baseline *baseline, const struct measurement *measurement,
                        const struct results *results) {
    struct error error;
    struct results updated = baseline_updated(baseline, results, matches_any, &measurement->flaky);
    fflush(stdout);
    bool saved = results_save(&updated, baseline->path, &error);
    if (saved)
        fprintf(stderr, "clgauge: wrote the baseline %s: %zu cells\n", baseline->path, updated.count);
    results_free(&updated);
    if (!saved)
        return unable(&error);
    if (baseline->diff.pair_count == baseline->device_count)
        return STATUS_CLEAN;
    fputs("clgauge: the absent device stays in the baseline; record a new file to retire it\n", stderr);
    return STATUS_FAILED;
}

struct gate {
    const struct measurement *measurement;
    struct baseline baseline;
};

bool gate_open(struct gate **gate, const struct measurement *measurement, struct error *error) {
    if (!measurement->baseline)
        return gate_load(&(struct baseline){0}, measurement, error);
    *gate = allocate(1, sizeof **gate);
    (*gate)->measurement = measurement;
    return gate_load(&(*gate)->baseline, measurement, error);
}

bool gate_plan(struct gate *gate, const struct session *session, const struct results *results,
               const struct plan *plan, struct error *error) {
    (void)error;
    gate_bind(&gate->baseline, gate->measurement, session, results, plan);
    return true;
}

void gate_compare(struct gate *gate, struct results *results) {
    if (!gate->baseline.results.run)
        return;
    for (size_t i = 0; i < results->count; i++)
        record_set_mark(&results->records[i], baseline_mark(&gate->baseline, &results->records[i]));
    baseline_conclude(&gate->baseline, results);
}

void gate_report(const struct gate *gate, struct table_style style, const struct results *results) {
    gate_print(style, &gate->baseline, results);
}

bool gate_has_failed(const struct gate *gate) {
    return gate->baseline.diff.worse && !gate->measurement->update_baseline;
}

enum status gate_finish(struct gate *gate, const struct results *results) {
    if (gate->measurement->update_baseline)
        return gate_update(&gate->baseline, gate->measurement, results);
    return gate_has_failed(gate) ? STATUS_FAILED : STATUS_CLEAN;
}

void gate_close(struct gate *gate) {
    if (gate)
        baseline_free(&gate->baseline);
    free(gate);
}
