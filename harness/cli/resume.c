#include "harness/cli/resume.h"

#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/process/kernels.h"
#include "reports/diff/merge.h"

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

uint64_t hash_of_sources(void) {
    struct error ignored; /* the commands that need the kernels report that */
    char *kernels = kernels_directory(&ignored);
    FTS *walk = kernels ? fts_open((char *[]){kernels, NULL}, FTS_LOGICAL, by_name) : NULL;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (*entry->fts_name != '.' &&
            (ends_with(entry->fts_name, ".cl") || ends_with(entry->fts_name, ".h")))
            note_input(entry->fts_path);
    if (walk)
        fts_close(walk);
    free(kernels);
    return hash_of_inputs();
}

static char *selection_text(const struct measurement *measurement) {
    const struct request *request = &measurement->request;
    const struct strings *operands = measurement->paths ? measurement->paths : &request->patterns;
    struct strings words = {0};
    for (size_t i = 0; i < operands->count; i++)
        strings_adopt(&words, shell_word(operands->items[i]));
    for (size_t i = 0; i < request->excludes.count; i++) {
        strings_add(&words, "--exclude");
        strings_adopt(&words, shell_word(request->excludes.items[i]));
    }
    struct text widths = {0};
    for (int width = 1; width <= 16; width++)
        if (request->widths & WIDTH(width))
            text_add(&widths, "%s%d", widths.length ? "," : "--widths ", width);
    if (widths.length)
        strings_adopt(&words, text_take(&widths));
    char *text = strings_join(&words, " ");
    strings_free(&words);
    return text;
}

void identify_run(json_t *run, const struct measurement *measurement, const struct plan *plan,
                  uint64_t sources) {
    set_owned_string(run, "selection", selection_text(measurement));
    set_hash(run, "plan", plan_fingerprint(plan));
    set_hash(run, "sources", sources);
    if (measurement->shard.count)
        json_object_set_new(run, "shard",
                            json_pack("{si si sI}", "index", measurement->shard.index, "count",
                                      measurement->shard.count, "cells", (json_int_t)plan_cell_count(plan)));
}

struct remainder {
    const struct results *done;
    int device;
    struct records records; /* of that device */
};

static bool is_to_do(const struct job *job, const struct cell *cell, void *context) {
    struct remainder *remainder = context;
    if (remainder->device != job->device)
        remainder->records = results_of_device(remainder->done, remainder->device = job->device);
    struct record key = {
        .test = valid_utf8(cell->test), .variant = valid_utf8(cell->variant), .width = cell->width};
    key.flags = valid_utf8(cell->flags);
    key.flags_key = flags_key(key.flags);
    bool done = records_find(remainder->records, &key);
    record_free(&key);
    return !done;
}

static bool same_shard(const struct results *a, const struct results *b, struct error *error) {
    const json_t *first = json_object_get(a->run, "shard"), *second = json_object_get(b->run, "shard");
    if (first == second || json_equal(first, second))
        return true;
    return first ? fail(error, "it is shard %d/%d", (int)get_integer(first, "index"),
                        (int)get_integer(first, "count"))
                 : fail(error, "it was run without --shard");
}

static bool adopt(struct results *results, struct results *earlier, struct plan *plan, struct error *error) {
    if (get_bool(earlier->run, "compact"))
        return fail(error, "it is a baseline");
    if (!results_belong_together(earlier, results, error) || !same_shard(earlier, results, error))
        return false;
    size_t planned = plan_cell_count(plan);
    results_take_records(results, earlier);
    results_sort(results);
    plan_filter(plan, is_to_do, &(struct remainder){.done = results, .device = -1});
    set_string(results->run, "started", get_string(earlier->run, "started"));
    if (json_object_get(earlier->run, "seconds"))
        json_object_set(results->run, "seconds", json_object_get(earlier->run, "seconds"));
    return results->count + plan_cell_count(plan) == planned || fail(error, "it holds cells of another run");
}

bool resume(struct results *results, struct plan *plan, const struct session *session,
            const struct journal *journal, struct error *error) {
    const char *output = journal->output;
    (void)session;
    if (!journal->path)
        return fail(error, "--resume cannot read %s back: -o must name a regular file", output);
    const char *path = journal->had_records ? journal->path : output;
    if (access(path, F_OK) != 0) {
        fprintf(stderr, "clgauge: there is no %s to resume yet; starting from the beginning\n", output);
        return true;
    }
    struct results earlier;
    bool ok =
        results_load(&earlier, path, journal->had_records ? LOAD_SALVAGE : LOAD_WHOLE, error) &&
        (adopt(results, &earlier, plan, error) ||
         fail(error,
              "%s is not from this command: %s.\nRepeat that run's options, or leave out --resume to start "
              "over.",
              path, error->text));
    forget_input(path);
    results_free(&earlier);
    if (ok)
        fprintf(stderr, "clgauge: resuming %s: %zu cells are done, %zu to go\n", path, results->count,
                plan_cell_count(plan));
    return ok;
}
