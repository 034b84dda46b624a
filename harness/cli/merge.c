/* clgauge merge */
#include "harness/record/merge.h"

#include <stddef.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/output.h"
#include "harness/cli/command.h"
#include "reports/diff/baseline.h"
#include "reports/diff/publish.h"
#include "reports/faults/faults.h"

struct merge_request {
    const char *output;
    bool partial, compact, publish;
    bool joined;       /* the operands are shards, not one whole run */
    bool like_pattern; /* an operand follows the output's name, as after `-o *.json` */
};

#define AT(field) offsetof(struct merge_request, field)

static const struct option options[] = {
    {"--output", "-o", "FILE", "where to write the results (standard output)", read_string, AT(output)},
    {"--partial", NULL, NULL, "write incomplete results though shards are missing; still exit 2", read_switch,
     AT(partial)},
    {"--compact", NULL, NULL, "write the small form, for a baseline; takes one whole run too", read_switch,
     AT(compact)},
    {"--publish", NULL, NULL, "the small form with plots and speeds, and without hosts' and cards' names",
     read_switch, AT(publish)},
    {0},
};

static bool join_files(struct results *merged, const struct strings *paths, struct merge_request *request,
                       struct error *error) {
    struct results *parts = allocate(paths->count, sizeof *parts);
    bool ok = paths->count > 0 || fail(error, "merge takes the results files of a run's shards");
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = results_load(&parts[i], paths->items[i],
                          request->compact && !request->publish ? LOAD_LEAN : LOAD_WHOLE, error);
    if (ok && paths->count == 1 && !parts[0].head.run.shard.count) {
        *merged = parts[0];
        parts[0] = (struct results){0};
        fail(error, "%s is incomplete; --resume finishes it", paths->items[0]);
        ok = request->partial || merged->head.run.complete;
    } else if (ok) {
        request->joined = true;
        ok = results_merge(merged, parts, paths, request->partial, error);
    }
    for (size_t i = 0; i < paths->count; i++)
        results_free(&parts[i]);
    free(parts);
    return ok;
}

/* Of the same shards, or of some of them. */
static bool is_earlier_merge(const struct run *old, const struct run *merged) {
    return strcmp(old->plan, merged->plan) == 0 && strcmp(old->started, merged->started) == 0 &&
           (!old->complete || fabs(old->seconds - merged->seconds) < 1e-3);
}

/* In `merge -o a*.json` the shell makes the first file the output. So a file is replaced only if the same
 * command can have written it. Returns why this one must stay, or NULL. */
static const char *reason_to_keep(const struct run *old, const struct run *merged,
                                  const struct merge_request *request) {
    if (old->shard.count)
        return "is a shard";
    if (old->complete && !merged->complete)
        return "holds a finished run";
    if (old->compact != (request->compact || merged->compact))
        return old->compact ? "is a baseline" : "holds full results";
    if (request->joined && request->like_pattern && !old->compact && !is_earlier_merge(old, merged))
        return "holds another run and stands before the inputs like one of them";
    if (request->joined || (request->compact && !merged->compact))
        return NULL;
    char *old_text = form_write(&run_form, old), *text = form_write(&run_form, merged);
    const bool is_copy = strcmp(old_text, text) == 0;
    free(old_text);
    free(text);
    return is_copy ? NULL : "holds another run";
}

static bool may_write(const struct merge_request *request, const struct results *merged,
                      struct error *error) {
    struct results old;
    struct error no_results;
    if (!output_check(request->output, OUTPUT_RESULTS, error))
        return false;
    const bool exists =
        !is_stream(request->output) && results_load(&old, request->output, LOAD_LEAN, &no_results);
    forget_input(request->output);
    if (!exists)
        return true;
    const char *reason = reason_to_keep(&old.head.run, &merged->head.run, request);
    results_free(&old);
    return !reason ||
           fail(error, "%s %s, and -o would replace it; choose another name, or remove the file first",
                request->output, reason);
}

static enum status merge(const struct strings *paths, struct merge_request *request) {
    struct error error;
    struct results merged = {0};
    bool ok = join_files(&merged, paths, request, &error) &&
              (!request->output || may_write(request, &merged, &error));
    if (ok && request->compact) {
        struct results full = merged;
        merged = request->publish ? results_published(&full) : results_compact(&full);
        results_free(&full);
    }
    faults_derive(&merged);
    if (ok && request->output)
        ok = results_save(&merged, request->output, &error);
    else if (ok)
        results_print(&merged, stdout);
    ok = ok && merged.head.run.complete;
    results_free(&merged);
    return ok ? STATUS_CLEAN : unable(&error);
}

static enum status run(const struct command *command, char **arguments) {
    struct merge_request request = {0};
    const struct option_group group = {options, &request};
    struct strings paths = {0};
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &paths, &status)) {
        request.compact |= request.publish;
        for (char **word = arguments; request.output && *word && word[1]; word++)
            request.like_pattern |= ends_with(*word, request.output) && strings_contain(&paths, word[1]);
        status = merge(&paths, &request);
    }
    strings_free(&paths);
    return status;
}

static const struct command merge_command = {
    .name = "merge",
    .rank = 85,
    .operands = "RESULTS.json...",
    .summary = "join the shards of a run into one results file",
    .examples = "  clgauge merge shard-*.json -o results.json\n"
                "  clgauge merge results.json --compact -o baseline.json\n"
                "  clgauge merge results.json --publish -o my-card.json\n",
    .run = run,
};
REGISTER_COMMAND(merge_command)
