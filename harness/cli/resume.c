#include "harness/cli/resume.h"

#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/process/kernels.h"
#include "harness/record/merge.h"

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
    if (measurement->extent)
        strings_add(&words, measurement->extent);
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

void identify_run(struct run *run, const struct measurement *measurement, const struct plan *plan,
                  uint64_t sources) {
    replace_text(&run->selection, selection_text(measurement));
    replace_text(&run->plan, hex_hash(plan_fingerprint(plan)));
    replace_text(&run->sources, hex_hash(sources));
    run->shard.index = measurement->shard.index;
    run->shard.count = measurement->shard.count;
    run->shard.cells = run->shard.count && !measurement->by_time ? plan_cell_count(plan) : 0;
}

struct cells_done {
    const struct results *done;
    int device;
    struct records records; /* of that device */
};

static bool is_to_do(const struct job *job, const struct cell *cell, void *context) {
    struct cells_done *remainder = context;
    if (remainder->device != job->device)
        remainder->records = results_of_device(remainder->done, remainder->device = job->device);
    struct record key = record_blank();
    record_set_key(&key, cell->test, cell->variant, job->device, cell->flags, cell->width);
    bool done = records_find(remainder->records, &key);
    record_free(&key);
    return !done;
}

static bool same_shard(const struct run_shard *was, const struct run_shard *is, struct error *error) {
    if (was->index == is->index && was->count == is->count)
        return true;
    return was->count ? fail(error, "it is shard %d/%d", was->index, was->count)
                      : fail(error, "it was run without --shard");
}

/* Of two devices of one model and driver. Without an address, only the place in the list tells twins apart.
 */
static bool same_card(const struct device *was, const struct device *is, const struct session *session) {
    const struct device *in_its_place =
        (size_t)was->id < session->device_count ? &session->devices[was->id] : is;
    const bool is_twin = !*is->pci && in_its_place->id != is->id &&
                         strcmp(in_its_place->name, is->name) == 0 &&
                         strcmp(in_its_place->driver, is->driver) == 0;
    return strcmp(was->uuid, is->uuid) == 0 && strcmp(was->pci, is->pci) == 0 && !is_twin;
}

static bool same_hardware(const struct results_head *was, const struct results_head *is,
                          const struct session *session, struct error *error) {
    char *host = printable(was->run.host);
    bool same = strcmp(was->run.host, is->run.host) == 0 ||
                fail(error, "it ran on the host %s, and this is %s", host, is->run.host);
    free(host);
    for (size_t i = 0; same && i < is->device_count; i++)
        same = same_card(&was->devices[i], &is->devices[i], session) ||
               fail(error, "it ran on another card than device %d", is->devices[i].id);
    return same;
}

/* A host or card is named only if it ran every cell. */
static void name_origin(char **name, const char *earlier_name, bool more_to_run) {
    if (strcmp(*name, earlier_name) != 0)
        replace_text(name, more_to_run ? NULL : duplicate(earlier_name));
}

static bool adopt(struct results *results, struct results *earlier, struct plan *plan,
                  const struct session *session, struct error *error) {
    struct results_head *is = &results->head, *was = &earlier->head;
    /* Shards are for like devices anywhere, and a batch system restarts one where there is room. */
    const bool may_move = is->run.shard.count || was->run.shard_count;
    if (was->run.compact)
        return fail(error, "it is a baseline");
    if (!results_belong_together(earlier, results, error) ||
        !same_shard(&was->run.shard, &is->run.shard, error) ||
        (!may_move && !same_hardware(was, is, session, error)))
        return false;
    const size_t planned = plan_cell_count(plan);
    results_take_records(results, earlier);
    results_sort(results);
    plan_filter(plan, is_to_do, &(struct cells_done){.done = results, .device = -1});
    const size_t left = plan_cell_count(plan);
    if (results->count) {
        name_origin(&is->run.host, was->run.host, left > 0);
        for (size_t i = 0; i < is->device_count; i++) {
            name_origin((char **)&is->devices[i].uuid, was->devices[i].uuid, left > 0);
            name_origin((char **)&is->devices[i].pci, was->devices[i].pci, left > 0);
        }
    }
    replace_text(&is->run.started, duplicate(was->run.started));
    is->run.seconds = was->run.seconds;
    return results->count + left == planned || fail(error, "it holds cells of another run");
}

bool resume(struct results *results, struct plan *plan, const struct session *session,
            const struct journal *journal, struct error *error) {
    const char *output = journal->output;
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
        (adopt(results, &earlier, plan, session, error) ||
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
