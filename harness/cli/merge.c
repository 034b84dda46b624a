/* clgauge merge */
#include "reports/diff/merge.h"

#include <stddef.h>

#include "harness/base/memory.h"
#include "harness/cli/command.h"
#include "reports/diff/baseline.h"

struct merge_request {
    const char *output;
    bool partial, compact;
};

#define AT(field) offsetof(struct merge_request, field)

static const struct option options[] = {
    {"--output", "-o", "FILE", "where to write the results (standard output)", read_string, AT(output)},
    {"--partial", NULL, NULL, "write incomplete results though shards are missing; still exit 2", read_switch,
     AT(partial)},
    {"--compact", NULL, NULL, "write the small form, for a baseline or to publish; takes one whole run too",
     read_switch, AT(compact)},
    {0},
};

static void make_compact(struct results *results) {
    struct baseline empty = {0};
    baseline_bind(&empty, results, results->devices, &(struct strings){0});
    struct results compact = baseline_updated(&empty, results, NULL, NULL);
    baseline_free(&empty);
    results_free(results);
    *results = compact;
}

static bool join_files(struct results *merged, const struct strings *paths,
                       const struct merge_request *request, struct error *error) {
    struct results *parts = allocate(paths->count, sizeof *parts);
    bool ok = paths->count > 0 || fail(error, "merge takes the results files of a run's shards");
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = results_load(&parts[i], paths->items[i], request->compact ? LOAD_LEAN : LOAD_WHOLE, error);
    if (ok && paths->count == 1 && !json_object_get(parts[0].run, "shard")) {
        *merged = parts[0];
        parts[0] = (struct results){0};
        fail(error, "%s is incomplete; --resume finishes it", paths->items[0]);
        ok = request->partial || get_bool(merged->run, "complete");
    } else if (ok) {
        ok = results_merge(merged, parts, paths, request->partial, error);
    }
    for (size_t i = 0; i < paths->count; i++)
        results_free(&parts[i]);
    free(parts);
    return ok;
}

static enum status merge(const struct strings *paths, const struct merge_request *request) {
    struct error error;
    struct results merged = {0};
    bool ok = join_files(&merged, paths, request, &error);
    if (ok && request->compact)
        make_compact(&merged);
    if (ok && request->output)
        ok = results_save(&merged, request->output, &error);
    else if (ok)
        results_print(&merged, stdout);
    ok = ok && get_bool(merged.run, "complete");
    results_free(&merged);
    return ok ? STATUS_CLEAN : unable(&error);
}

static enum status run(const struct command *command, char **arguments) {
    struct merge_request request = {0};
    const struct option_group group = {options, &request};
    struct strings paths = {0};
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &paths, &status))
        status = merge(&paths, &request);
    strings_free(&paths);
    return status;
}

static const struct command merge_command = {
    .name = "merge",
    .rank = 85,
    .operands = "RESULTS.json...",
    .summary = "join the shards of a run into one results file",
    .examples = "  clgauge merge shard-*.json -o results.json\n"
                "  clgauge merge results.json --compact -o baseline.json\n",
    .run = run,
};
REGISTER_COMMAND(merge_command)
