#include "harness/fuzz/campaign.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/fuzz/generate.h"
#include "harness/fuzz/job.h"
#include "harness/fuzz/triage.h"
#include "harness/process/system.h"

enum {
    KERNELS_A_PROGRAM = 8, /* they share what a build costs whatever its size; a crash costs a second build */
    MOST_A_SECOND = 100,   /* kernels: what is planned for a run by time */
    STAGE_SECONDS = 30,
    LEAST_OVERTIME = 10, /* seconds, for shrinking the last failures */
    MOST_OVERTIME = 60,
    LOCAL_BYTES = 32768, /* the full profile's least */
};

/* Only without contraction is every rounding fixed, so that set has more than its share. Their number shares
 * no factor with that of the kinds, which take turns too. */
static const char *const turns[] = {
    "", "contract-off", "-cl-opt-disable", "", "contract-off", "-cl-fast-relaxed-math", ""};

void campaign_add_flag_sets(struct strings *sets) {
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        strings_add_new(sets, turns[i]);
}

static const char *refusal_of(const struct device *device, const struct kernel_kind *kind,
                              const char *flags) {
    const char *refusal = device_refusal(device, I64, flags);
    if (refusal || (refusal = device_refusal(device, kind->floats, flags)))
        return refusal;
    if (device->c_version < 120 || strstr(flags, "-cl-std=CL1.0") || strstr(flags, "-cl-std=CL1.1"))
        return "generated kernels are OpenCL C 1.2";
    if (strstr(flags, "-Werror"))
        return "generated kernels are not free of warnings";
    if (cooperates(kind) && device->local_memory < LOCAL_BYTES)
        return "the device has less than 32 KiB of local memory";
    /* That profile lets mad give any value, and the division of doubles be inexact. */
    if (device->embedded && kind->float_share &&
        (kind->floats == F64 || (flags_in_force(flags) & FLAG_MAD_ENABLE)))
        return "the embedded profile does not fix these floating-point results";
    const struct float_claims *claims = &device->floats[kind->float_share ? kind->floats : F32],
                              *single = &device->floats[F32];
    if (kind->float_share &&
        !(claims->round_to_nearest && claims->inf_nan && single->round_to_nearest && single->inf_nan))
        return "the device does not claim to round to nearest, with infinities and NaNs";
    return NULL;
}

/* `open` has the job that is being filled, by device and flag set. */
static void add_kernel(const struct campaign *campaign, const struct session *session, struct plan *plan,
                       struct job **open, uint64_t number, const char *test) {
    const struct strings *sets = &session->request->flag_sets;
    for (size_t d = 0; d < session->device_count; d++) {
        for (size_t s = 0; session->selected[d] && s < sets->count; s++) {
            if (campaign->by_turns &&
                strcmp(sets->items[s], turns[number / KERNELS_A_PROGRAM % COUNT_OF(turns)]) != 0)
                continue;
            struct job **job = &open[d * sets->count + s];
            if (!*job || (*job)->cell_count == KERNELS_A_PROGRAM) {
                *job = plan_add_job(plan, FUZZ_JOB, (int)d, NULL);
                (*job)->whole = true;
            }
            job_add_cell(*job, test, "", sets->items[s], 1,
                         refusal_of(&session->devices[d], kind_of_kernel(number), sets->items[s]));
            (*job)->cost = 0.25 * (double)(*job)->cell_count;
        }
    }
}

static char *test_name(uint64_t number) {
    return format("fuzz/%" PRIu64 "/%s", number, kind_of_kernel(number)->name);
}

static bool check_pattern(const char *pattern, struct error *error) {
    bool matches = false;
    for (uint64_t number = 0; number < MOST_KERNELS && !matches; number++) {
        char *test = test_name(number);
        matches = pattern_matches(pattern, test);
        free(test);
    }
    struct strings kinds = {0};
    for (uint64_t number = 0; number < KINDS_IN_TURN; number++)
        strings_add_new(&kinds, kind_of_kernel(number)->name);
    char *list = strings_join(&kinds, ", ");
    fail(error,
         "no generated kernel matches '%s'. Their names are fuzz/NUMBER/KIND, so try fuzz/17 or "
         "'fuzz/*/barrier'; the kinds are %s",
         pattern, list);
    free(list);
    strings_free(&kinds);
    return matches;
}

bool campaign_plan(const struct campaign *campaign, const struct session *session, struct plan *plan,
                   struct error *error) {
    const struct request *request = session->request;
    for (size_t i = 0; i < request->patterns.count + request->excludes.count; i++)
        if (!check_pattern(i < request->patterns.count ? request->patterns.items[i]
                                                       : request->excludes.items[i - request->patterns.count],
                           error))
            return false;
    const double wanted = campaign->count ? (double)campaign->count
                                          : ceil(campaign->seconds * MOST_A_SECOND) * campaign->shards;
    struct job **open = allocate(session->device_count * request->flag_sets.count, sizeof(struct job *));
    for (uint64_t number = 0, taken = 0; number < MOST_KERNELS && (double)taken < wanted; number++) {
        char *test = test_name(number);
        if (request_selects(request, test)) {
            add_kernel(campaign, session, plan, open, number, test);
            taken++;
        }
        free(test);
    }
    free(open);
    return plan->job_count > 0 || fail(error, "--exclude leaves no kernel");
}

struct campaign_state {
    const struct campaign *campaign;
    struct listener listener;
    const struct results *results;
    struct progress *progress;
    double started; /* as if the run had not been resumed */
    size_t cell_count;
};

static double seconds_left(const struct campaign_state *state) {
    return state->campaign->count ? INFINITY : state->started + state->campaign->seconds - now();
}

static void on_result(void *context, const struct job *job, struct record *record) {
    const struct campaign_state *state = context;
    state->listener.result(state->listener.context, job, record);
}

/* Of the whole run, and not of the stage. */
static void on_progress(void *context, double share, size_t cells_done, size_t cell_count) {
    const struct campaign_state *state = context;
    cells_done = state->results->count;
    cell_count = state->campaign->count ? state->cell_count : 0;
    share = cell_count ? (double)cells_done / (double)cell_count
                       : fmin(1, 1 - seconds_left(state) / state->campaign->seconds);
    state->listener.progress(state->listener.context, share, cells_done, cell_count);
}

static void announce(void *context, const struct record *record) {
    const struct campaign_state *state = context;
    progress_clear(state->progress);
    fprintf(stderr, "clgauge: shrinking %s (%s on device %d)\n", record->test, verdict_names[record->verdict],
            record->device);
}

/* A run that is resumed after its time is up has only shrinking to do, and does all of it. */
static double end_of_shrinking(const struct campaign_state *state) {
    const double left = seconds_left(state);
    return state->campaign->no_shrink ? -INFINITY
           : left <= 0
               ? INFINITY
               : now() + left + fmin(MOST_OVERTIME, fmax(LEAST_OVERTIME, state->campaign->seconds / 4));
}

bool campaign_run(const struct campaign *campaign, struct session *session, const struct plan *plan,
                  struct listener listener, struct results *results, struct progress *progress) {
    struct campaign_state state = {campaign,
                                   listener,
                                   results,
                                   progress,
                                   now() - fmax(0, results->head.run.seconds),
                                   .cell_count = results->count + plan_cell_count(plan)};
    const struct triage triage = {session, results, end_of_shrinking(&state), announce, &state};
    const double workers = session->request->threads ? session->request->threads : host_threads();
    double jobs = workers * (double)results->head.device_count;
    size_t unshrunk = triage_failures(&triage);
    for (size_t next = 0; next < plan->job_count && seconds_left(&state) > 0 && !interrupted();) {
        struct plan stage = {plan->jobs + next, .job_count = 0};
        for (double taken = 0; taken < jobs && next < plan->job_count; stage.job_count++)
            taken += plan->jobs[next++]->cell_count > 0;
        const double began = now();
        session_run(session, &stage,
                    (struct listener){.result = on_result, .progress = on_progress, .context = &state});
        const double took = now() - began;
        unshrunk = triage_failures(&triage);
        jobs = fmax(workers, jobs * fmin(4, fmin(STAGE_SECONDS, seconds_left(&state)) / took));
    }
    if (unshrunk && !campaign->no_shrink && !interrupted()) {
        progress_clear(progress);
        fprintf(
            stderr,
            "clgauge: the time is up, with %zu failing kernel%s not shrunk. To shrink the rest, add --resume "
            "if you gave -o, or else use each fault's rerun command.\n",
            unshrunk, unshrunk == 1 ? "" : "s");
    }
    return !interrupted();
}
