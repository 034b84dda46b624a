/* clgauge fuzz */
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/directory.h"
#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/fuzz/campaign.h"
#include "harness/fuzz/case.h"
#include "reports/terminal/fuzz_table.h"

enum { DEFAULT_SECONDS = 60 };

struct fuzzing {
    struct measurement measurement;
    struct campaign campaign;
    const char *save;
    bool unsaved;
};

static bool read_kernel_count(void *field, const char *value, struct error *error) {
    return parse_whole_number(value, 1, MOST_KERNELS, field, error);
}

#define AT(field) offsetof(struct fuzzing, field)

static const struct option options[] = {
    {"--seconds", NULL, "S", "run for so long (60), and 10 to 60 s more to shrink the last failures",
     read_seconds, AT(campaign.seconds)},
    {"--count", NULL, "N", "run so many kernels, however long it takes", read_kernel_count,
     AT(campaign.count)},
    {"--seed", NULL, "N", "a seed always gives the same kernels (1)", read_seed,
     AT(measurement.request.settings.seed)},
    {"--save", NULL, "DIR", "write a shrunk case file for each distinct fault", read_string, AT(save)},
    {"--no-shrink", NULL, NULL, "only find the kernels that fail; --resume without it sorts and shrinks them",
     read_switch, AT(campaign.no_shrink)},
    {0},
};

static bool plan_kernels(void *context, struct session *session, struct plan *plan, struct error *error) {
    const struct fuzzing *fuzzing = context;
    return campaign_plan(&fuzzing->campaign, session, plan, error) &&
           (!fuzzing->save || directory_prepare(fuzzing->save, error));
}

static bool run_kernels(void *context, struct session *session, const struct plan *plan,
                        struct listener listener, struct results *results, struct progress *progress) {
    return campaign_run(&((struct fuzzing *)context)->campaign, session, plan, listener, results, progress);
}

/* Only an earlier shrunk case may be replaced. */
static bool save_case(const char *path, const char *text, struct error *error) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    char *old = exists && S_ISREG(status.st_mode) ? read_file(path, NULL, error) : NULL;
    const bool is_ours = !exists || (old && strstr(old, FUZZ_MARK));
    forget_input(path);
    free(old);
    if (!is_ours)
        return fail(error, "%s is not from clgauge fuzz, and would be lost; choose another directory", path);
    return can_replace(path, error) && write_file(path, text, strlen(text), error);
}

static void conclude(void *context, const struct results *results) {
    struct fuzzing *fuzzing = context;
    const struct table_style style = table_style_for(stdout, fuzzing->measurement.verbose);
    print_fuzz_tables(style, results);
    size_t cases = 0;
    for (const struct record *record = results->records; record < results->records + results->count;
         record++) {
        cases += *record->shrunk != '\0';
        if (!*record->shrunk || !fuzzing->save)
            continue;
        struct error error;
        char *path = results->head.device_count > 1
                         ? format("%s/%s-device%d.cl", fuzzing->save, record->fault, record->device)
                         : format("%s/%s.cl", fuzzing->save, record->fault);
        if (save_case(path, record->shrunk, &error)) {
            print_owned(style, INK_PLAIN, 0, 2, format("Wrote %s", path));
        } else {
            complain(&error);
            fuzzing->unsaved = true;
        }
        free(path);
    }
    if (cases && !fuzzing->save)
        print_wrapped(style, INK_FAINT, 0, 0,
                      "--save DIR writes the shrunk kernels as case files. With -o, 'clgauge repro' finds "
                      "them in the results.");
    fputs(cases ? "\n" : "", stdout);
}

static enum status fuzz(struct fuzzing *fuzzing) {
    struct campaign *campaign = &fuzzing->campaign;
    struct measurement *measurement = &fuzzing->measurement;
    struct error error;
    if (campaign->count && campaign->seconds > 0 && !fail(&error, "give --seconds or --count, not both"))
        return unable(&error);
    if (campaign->no_shrink && fuzzing->save &&
        !fail(&error, "--save writes shrunk kernels, so it cannot go with --no-shrink"))
        return unable(&error);
    campaign->seconds = campaign->count || campaign->seconds > 0 ? campaign->seconds : DEFAULT_SECONDS;
    campaign->shards = measurement->shard.count ? measurement->shard.count : 1;
    campaign->by_turns = measurement->request.flag_sets.count == 0;
    if (campaign->by_turns)
        campaign_add_flag_sets(&measurement->request.flag_sets);
    /* No kernel comes twice, so a driver's cache would only fill the disk. */
    measurement->request.no_cache = true;
    measurement->by_time = !campaign->count;
    measurement->extent = campaign->count ? format("--count %zu", (size_t)campaign->count)
                                          : format("--seconds %g", campaign->seconds);
    const enum status status = measure(measurement);
    free(measurement->extent);
    return fuzzing->unsaved ? STATUS_UNABLE : status;
}

/* Widths, depth and inputs are the generator's to choose, so only some of these options apply. */
static struct option cell_option(const char *name) {
    const struct option *option = cell_options;
    while (strcmp(option->name, name) != 0)
        option++;
    return *option;
}

static enum status run(const struct command *command, char **arguments) {
    struct fuzzing fuzzing = {.measurement = {.command = "fuzz",
                                              .request = request_default(),
                                              .plan = plan_kernels,
                                              .run = run_kernels,
                                              .conclude = conclude,
                                              .context = &fuzzing}};
    struct request *request = &fuzzing.measurement.request;
    const struct option shared[] = {
        cell_option("--flags"), cell_option("--matrix"), cell_option("--no-guards"), {0}};
    const struct option_group groups[] = {{options, &fuzzing},
                                          {test_options, request},
                                          {shared, request},
                                          {device_options, request},
                                          {measurement_options, &fuzzing.measurement}};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), &request->patterns, &status))
        status = fuzz(&fuzzing);
    request_free(request);
    return status;
}

static const struct command fuzz_command = {
    .name = "fuzz",
    .rank = 75,
    .operands = "[PATTERN...]",
    .summary = "try generated kernels to find miscompiles, and shrink each to a few lines",
    .examples = "  clgauge fuzz --seconds 600 --save found -o fuzz.json\n"
                "  clgauge fuzz 'fuzz/*/barrier' --count 200 --seed 7 --device gpu\n",
    .run = run,
};
REGISTER_COMMAND(fuzz_command)
