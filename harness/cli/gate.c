#include "harness/cli/gate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/operation.h"
#include "harness/base/output.h"
#include "harness/cli/diff.h"
#include "harness/cli/gate_cases.h"
#include "harness/cli/rival_inputs.h"
#include "reports/diff/baseline.h"
#include "reports/faults/faults.h"
#include "reports/terminal/diff_print.h"

struct gate {
    const struct measurement *measurement;
    struct session *session;
    struct results baseline; /* blank if it is yet to be created */
    struct diff diff;
    json_t *planned;                 /* a set of plan_key */
    struct strings flag_keys, cases; /* that were asked for */
};

static bool load_baseline(struct gate *gate, struct error *error) {
    const struct measurement *measurement = gate->measurement;
    const char *path = measurement->baseline;
    results_free(&gate->baseline);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        gate->baseline = results_blank();
        return measurement->update_baseline ||
               fail(error, "%s: there is no such baseline; --update-baseline creates it", path);
    }
    const bool loaded = results_load(&gate->baseline, path, LOAD_LEAN, error);
    if (measurement->update_baseline)
        forget_input(path);
    if (loaded)
        faults_derive(&gate->baseline);
    return loaded;
}

bool gate_open(struct gate **gate, const struct measurement *measurement, struct error *error) {
    const bool update = measurement->update_baseline;
    if (measurement->flaky.count && !update)
        return fail(error, "--flaky marks cells in a baseline: it needs --update-baseline");
    if (!measurement->baseline)
        return (!update && !measurement->strict) ||
               fail(error, "%s needs --baseline FILE", update ? "--update-baseline" : "--strict");
    if (update && measurement->shard.count)
        return fail(error,
                    "shards would overwrite each other's baseline: write each with -o, and join them with "
                    "'clgauge merge --compact'");
    *gate = allocate(1, sizeof **gate);
    **gate = (struct gate){measurement, .planned = json_object()};
    return load_baseline(*gate, error) &&
           (!update || output_check(measurement->baseline, OUTPUT_RESULTS, error));
}

static char *plan_key(int device, const char *test, const char *variant) {
    char *raw = format("%d\n%s\n%s", device, test, variant), *key = valid_utf8(raw);
    free(raw);
    return key;
}

/* A baseline has one seed, depth and number of inputs. So a run with others must replace all of it. */
static bool may_keep_cells(const struct gate *gate, struct error *error) {
    const char *why =
        why_inputs_differ(&gate->baseline.head.run.settings, &gate->measurement->request.settings);
    return !why ||
           fail(error,
                "%s cannot be updated in part, because %s. Use its --seed, --depth and --inputs, run all "
                "that it holds, or record a new file",
                gate->measurement->baseline, why);
}

bool gate_plan(struct gate *gate, struct session *session, const struct results *results,
               const struct plan *plan, struct error *error) {
    const struct measurement *measurement = gate->measurement;
    (void)results;
    gate->session = session;
    for (size_t j = 0; j < plan->job_count; j++) {
        const struct job *job = plan->jobs[j];
        for (size_t i = 0; i < job->cell_count; i++) {
            char *key =
                plan_key(job->device, job->cells[i].test, measurement->paths ? "" : job->cells[i].variant);
            json_object_set_new(gate->planned, key, json_true());
            free(key);
        }
    }
    struct strings sets = request_flag_sets(&measurement->request, FLAG_ANY);
    for (size_t i = 0; i < sets.count; i++)
        strings_adopt(&gate->flag_keys, flags_key(sets.items[i]));
    strings_free(&sets);
    return !measurement->update_baseline || plan_cell_count(plan) >= gate->baseline.count ||
           may_keep_cells(gate, error);
}

/* A family runs under only some flag sets and widths unless it is told otherwise, and a baseline may hold
 * more from such a run. So a cell of the suite is expected only if its variant is planned under none. What
 * another depth leaves out, the user did not choose to. */
static enum asking asking_of(const void *context, const struct record *old, int device) {
    const struct gate *gate = context;
    const struct measurement *measurement = gate->measurement;
    const struct request *request = &measurement->request;
    if (!request_selects(request, old->test) ||
        (*old->source ? !strings_contain(&gate->cases, old->source) : measurement->paths != NULL))
        return NOT_ASKED_FOR;
    if (strcmp(old->variant, SEARCH_VARIANT) == 0 && request->settings.search == 0)
        return NOT_ASKED_FOR;
    if (request->settings.depth != gate->baseline.head.run.settings.depth)
        return ASKED_FOR;
    if (!strings_contain(&gate->flag_keys, old->flags_key) ||
        (!*old->source &&
         !(old->width >= 1 && old->width <= 16 && (request_widths(request) & WIDTH(old->width)))))
        return NOT_ASKED_FOR;
    if (*old->source && (!measurement->shard.count || (*old->variant && access(old->source, F_OK) != 0)))
        return ASKED_FOR;
    char *key = plan_key(device, old->test, *old->source ? "" : old->variant);
    const bool planned = json_object_get(gate->planned, key);
    free(key);
    return planned ? ASKED_ELSEWHERE : measurement->extent ? NOT_ASKED_FOR : ASKED_FOR;
}

static void compare(struct gate *gate, const struct results *results) {
    const struct measurement *measurement = gate->measurement;
    const struct diff_scope scope = {.present = gate->session->devices,
                                     .present_count = gate->session->device_count,
                                     .selectors = &measurement->request.devices,
                                     .unread_files =
                                         measurement->unread_files ? *measurement->unread_files : 0,
                                     .asking = asking_of,
                                     .context = gate};
    strings_free(&gate->cases);
    if (measurement->paths)
        gate->cases = cases_asked_for(&gate->baseline, measurement->baseline, results, measurement->paths);
    diff_free(&gate->diff);
    diff_compute(&gate->diff, &gate->baseline, results,
                 &(struct diff_options){.strict = measurement->strict, .scope = &scope}, &(struct error){""});
}

static bool is_new(const struct gate *gate) {
    return gate->measurement->update_baseline && !gate->baseline.head.device_count;
}

void gate_compare(struct gate *gate, struct results *results) {
    struct run_baseline *summary = &results->head.run.baseline;
    for (size_t i = 0; i < results->count; i++)
        results->records[i].mark = MARK_NONE;
    if (is_new(gate))
        return;
    compare(gate, results);
    if (results->head.run.complete && has_rival_inputs(&gate->diff)) {
        try_rival_inputs(gate->session, &gate->diff, NULL, results);
        compare(gate, results);
    }
    for (size_t i = 0; i < results->count; i++)
        results->records[i].mark = gate->diff.marks[i];
    replace_text(&summary->file, duplicate(gate->measurement->baseline));
    summary->missing = gate->diff.missing;
    summary->undecided = gate->diff.undecided;
    form_own(&form_strings, &summary->missing);
    form_own(&form_strings, &summary->undecided);
}

void gate_report(const struct gate *gate, struct table_style style, const struct results *results) {
    if (is_new(gate))
        return;
    size_t marks[MARK_COUNT] = {0};
    for (size_t i = 0; i < results->count; i++)
        marks[results->records[i].mark]++;
    fputc('\n', style.stream);
    print_owned(style, INK_BOLD, 0, 2, format("Against the baseline %s", gate->measurement->baseline));
    diff_print(style, &gate->diff);
    struct text counts = {0};
    for (enum mark mark = MARK_NEW; mark < MARK_COUNT; mark++)
        if (marks[mark])
            text_add(&counts, "%s %zu %s", counts.length ? "," : "Cells:", marks[mark], mark_names[mark]);
    if (counts.length)
        print_owned(style, INK_PLAIN, 0, 0, format("%s.", counts.data));
    free(counts.data);
    diff_print_conclusion(style, &gate->diff);
}

static void amend_cell(const void *context, struct record *record) {
    const struct measurement *measurement = context;
    for (size_t i = 0; i < measurement->flaky.count && record->verdict != VERDICT_SKIP; i++)
        record->flaky |= pattern_matches(measurement->flaky.items[i], record->test);
    if (*record->source)
        replace_text(&record->source, case_spelling(record->source, measurement->baseline));
}

/* Reads the file again, since another update may have written it during the run. */
static bool update_baseline(struct gate *gate, const struct results *results, struct error *error) {
    const struct measurement *measurement = gate->measurement;
    if (!load_baseline(gate, error))
        return false;
    compare(gate, results);
    struct baseline_update update = {&gate->baseline,     results,    &gate->diff,
                                     measurement->strict, amend_cell, .context = measurement};
    struct results updated = baseline_updated(&update);
    faults_derive(&updated);
    const bool saved =
        (!update.kept || may_keep_cells(gate, error)) && results_save(&updated, measurement->baseline, error);
    if (saved)
        fprintf(stderr, "clgauge: wrote the baseline %s: %zu cell%s\n", measurement->baseline, updated.count,
                updated.count == 1 ? "" : "s");
    results_free(&updated);
    return saved;
}

enum status gate_finish(struct gate *gate, const struct results *results) {
    if (!gate->measurement->update_baseline)
        return diff_status(&gate->diff);
    struct error error;
    char *target = realpath(gate->measurement->baseline, NULL),
         *lock_path = format("%s.lock", target ? target : gate->measurement->baseline);
    fflush(stdout);
    const int lock = lock_file(lock_path, true, &error);
    const bool saved = lock >= 0 && update_baseline(gate, results, &error);
    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
    free(lock_path);
    free(target);
    if (!saved)
        return unable(&error);
    if (gate->diff.pairs[gate->diff.pair_count - 1].new_device)
        return STATUS_CLEAN;
    fputs("clgauge: the absent device stays in the baseline; record a new file to retire it\n", stderr);
    return STATUS_FAILED;
}

bool gate_has_failed(const struct gate *gate) {
    return gate->diff.worse && !gate->measurement->update_baseline;
}

void gate_close(struct gate *gate) {
    if (!gate)
        return;
    diff_free(&gate->diff);
    results_free(&gate->baseline);
    json_decref(gate->planned);
    strings_free(&gate->flag_keys);
    strings_free(&gate->cases);
    free(gate);
}
