#include "harness/check/oracles.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/plan.h"

enum { MOST_WITNESSES = 3 };
static const int64_t TOO_SLOW_FOR_TRIALS = 10000000000; /* nanoseconds */

static json_t *oracle_of(const struct job *job, const char *test) {
    return json_object_get(json_object_get(job->spec, "oracles"), test);
}

static const char *short_name(const struct job *job, const char *test) {
    return test + strlen(get_string(job->spec, "prefix"));
}

void oracle_set_device(json_t *oracle, const struct device *device) {
    set_integer(oracle, "device", device->id);
    set_string(oracle, "name", device->name);
    set_string(oracle, "platform", device->platform);
    set_string(oracle, "driver", device->driver);
}

/* A listener for the records of oracle jobs: notes failures in the job's spec. */
static void note_oracle_result(void *unused, const struct job *job, struct record *record) {
    (void)unused;
    json_t *errors = spec_member(job->spec, "oracle_errors"), *oracle = oracle_of(job, record->test);
    if (record->verdict == VERDICT_PASS)
        json_object_del(errors, short_name(job, record->test));
    else
        set_string(errors, short_name(job, record->test), record->reason);
    if (!oracle)
        return;
    set_bool(oracle, "varies", record->failure_kind == FAILURE_ORACLE_VARIES);
    set_integer(oracle, "verdict", record->verdict);
    set_integer(oracle, "kernel_ns", (int64_t)record->kernel_ns);
    set_string(oracle, "obstacle", record->note);
}

/* An oracle is a kernel on a driver, so it can be wrong too. Each test collects the "answers" of drivers
 * until two agree: their devices, and the directories with their outputs. */
static void add_answer(json_t *oracle, const struct job *job) {
    if (!json_object_get(oracle, "answers")) {
        json_object_set_new(oracle, "answers", json_array());
        json_object_set_new(oracle, "answerers", json_array());
    }
    json_array_append(json_object_get(oracle, "answers"), json_object_get(job->spec, "keep"));
    json_array_append_new(json_object_get(oracle, "answerers"), json_integer(job->device));
}

static const struct device *answerer(const struct session *session, const json_t *oracle, size_t place) {
    return &session->devices[json_integer_value(json_array_get(json_object_get(oracle, "answerers"), place))];
}

static void take_first_answer(void *unused, const struct job *job, struct record *record) {
    note_oracle_result(unused, job, record);
    if (record->verdict == VERDICT_PASS && oracle_of(job, record->test))
        add_answer(oracle_of(job, record->test), job);
}

/* A run in float can neither confirm nor dispute one in double. */
static void take_other_answer(void *context, const struct job *job, struct record *record) {
    const struct session *session = context;
    json_t *oracle = oracle_of(job, record->test);
    if (record->verdict != VERDICT_PASS || !*record->note != !*get_string(oracle, "obstacle"))
        return;
    if (record->argument == NO_INDEX) {
        add_answer(oracle, job);
        return;
    }
    set_integer(oracle, "winner", record->argument);
    set_owned_string(oracle, "confirmed_by", device_describe(&session->devices[job->device]));
}

/* Devices of one platform share a compiler. A GPU must be one that the user asked for. The simulator is slow.
 */
static const struct device *next_witness(const struct session *session, const struct job *job) {
    const struct device *best = NULL;
    int best_rank = 0;
    for (const struct device *device = session->devices; device < session->devices + session->device_count;
         device++) {
        const int rank = device->simulated ? 1 : device->is_cpu ? 3 : session->selected[device->id] ? 2 : 0;
        if (rank > best_rank && device_has_type(device, F64) &&
            strcmp(device->platform, session->devices[job->device].platform) != 0 &&
            !json_object_get(json_object_get(job->spec, "asked"), device->platform)) {
            best = device;
            best_rank = rank;
        }
    }
    return best;
}

/* "ends" is set where the sanitizer has run the whole launch, which is thus neither endless nor large. */
static bool should_ask(const json_t *oracle, const struct device *witness) {
    const int64_t verdict = get_integer(oracle, "verdict");
    return oracle && !*get_string(oracle, "confirmed_by") && !get_bool(oracle, "varies") &&
           !get_bool(oracle, "sub_groups") &&
           (get_bool(oracle, "ends") || (!witness->simulated && verdict != VERDICT_TIMEOUT));
}

/* A job without cells that shares what is known of the oracles. */
static struct job *add_job_like(struct plan *plan, const struct job *job, const char *kind, int device) {
    struct job *added = plan_add_job(plan, kind, device, json_copy(job->spec));
    added->cost = job->cost;
    return added;
}

static void add_cell_like(struct job *job, const struct cell *cell) {
    job_add_cell(job, cell->test, cell->variant, cell->flags, cell->width, NULL);
}

static void plan_witness(struct plan *plan, const struct session *session, const struct job *job) {
    const struct device *witness = next_witness(session, job);
    struct job *added = NULL;
    for (const struct cell *cell = job->cells; witness && cell < job->cells + job->cell_count; cell++) {
        const json_t *oracle = oracle_of(job, cell->test);
        if (!should_ask(oracle, witness))
            continue;
        if (!added) {
            added = add_job_like(plan, job, ORACLE_JOB, witness->id);
            added->once = true;
            json_object_del(added->spec, "save");
            case_keep_outputs(added, session);
        }
        json_t *rivals = spec_member(added->spec, "rivals");
        if (json_object_get(oracle, "answers"))
            json_object_set(rivals, cell->test, json_object_get(oracle, "answers"));
        add_cell_like(added, cell);
    }
    if (witness)
        set_bool(spec_member(job->spec, "asked"), witness->platform, true);
}

static void note_dispute(const struct session *session, json_t *oracle) {
    struct strings names = {0};
    for (size_t i = 0; i < json_array_size(json_object_get(oracle, "answers")); i++)
        strings_adopt(&names, device_describe(answerer(session, oracle, i)));
    char *list = strings_join(&names, " and ");
    set_owned_string(oracle, "dispute", format("%s give different results for it", list));
    free(list);
    strings_free(&names);
}

/* Where the first driver failed or was outvoted, the job runs again on the one that was right. */
static void plan_replacements(struct plan *plan, const struct session *session, const struct job *job) {
    for (const struct cell *cell = job->cells; cell < job->cells + job->cell_count; cell++) {
        json_t *oracle = oracle_of(job, cell->test);
        const size_t answers = json_array_size(json_object_get(oracle, "answers"));
        if (answers > 1 && !*get_string(oracle, "confirmed_by"))
            note_dispute(session, oracle);
        const struct device *winner =
            answers ? answerer(session, oracle, (size_t)get_integer(oracle, "winner")) : NULL;
        if (!winner || winner->id == job->device)
            continue;
        oracle_set_device(oracle, winner);
        add_cell_like(add_job_like(plan, job, ORACLE_JOB, winner->id), cell);
    }
}

/* Trials may loop without end, which only a CPU can be made to leave. */
static void plan_reach(struct plan *plan, const struct session *session, const struct job *job) {
    struct job **jobs = allocate(session->device_count, sizeof(struct job *));
    for (const struct cell *cell = job->cells; cell < job->cells + job->cell_count; cell++) {
        json_t *oracle = oracle_of(job, cell->test);
        const struct device *device = &session->devices[oracle ? get_integer(oracle, "device") : job->device];
        const int64_t kernel_ns = get_integer(oracle, "kernel_ns");
        if (get_integer(oracle, "verdict") != VERDICT_PASS ||
            !(get_bool(oracle, "unlimited") || *get_string(oracle, "obstacle") ||
              get_bool(job->spec, "reach")))
            continue;
        if (!device->is_cpu || kernel_ns > TOO_SLOW_FOR_TRIALS) {
            set_string(oracle, "no_reach",
                       device->is_cpu ? "the kernel takes too long" : "there is no CPU device");
            continue;
        }
        struct job **added = &jobs[device->id];
        if (!*added) {
            *added = add_job_like(plan, job, REACH_JOB, device->id);
            set_bool((*added)->spec, "never_fixed", false);
            case_keep_outputs(*added, session);
        }
        if (kernel_ns > get_integer((*added)->spec, "kernel_ns"))
            set_integer((*added)->spec, "kernel_ns", kernel_ns);
        add_cell_like(*added, cell);
    }
    free(jobs);
}

static void take_reach(void *unused, const struct job *job, struct record *record) {
    (void)unused;
    if (record->verdict == VERDICT_PASS)
        set_string(oracle_of(job, record->test), "reach", get_string(job->spec, "keep"));
    else
        set_string(oracle_of(job, record->test), "no_reach", record->reason);
}

static bool run_step(struct session *session, const struct plan *oracles,
                     void (*add)(struct plan *, const struct session *, const struct job *),
                     void (*take)(void *, const struct job *, struct record *)) {
    struct plan plan = {0};
    for (size_t j = 0; j < oracles->job_count; j++)
        add(&plan, session, oracles->jobs[j]);
    const bool complete = run_aside(session, &plan, (struct listener){take, .context = session});
    plan_free(&plan);
    return complete;
}

bool run_oracles(struct session *session, const struct plan *oracles) {
    for (size_t j = 0; j < oracles->job_count; j++)
        spec_member(oracles->jobs[j]->spec, "oracle_errors"); /* so that copies of the spec share it */
    bool complete = run_aside(session, oracles, (struct listener){.result = take_first_answer});
    for (int i = 0; complete && i < MOST_WITNESSES; i++)
        complete = run_step(session, oracles, plan_witness, take_other_answer);
    return complete && run_step(session, oracles, plan_replacements, note_oracle_result) &&
           run_step(session, oracles, plan_reach, take_reach);
}

char *oracle_remarks(const json_t *oracle) {
    struct strings remarks = {0};
    if (*get_string(oracle, "obstacle"))
        strings_adopt(&remarks,
                      format("There is no oracle in double (%s). The kernel as written stands in, so "
                             "no tolerance is applied; a reference_kernel or given values would be.",
                             get_string(oracle, "obstacle")));
    else if (*get_string(oracle, "kept"))
        strings_adopt(&remarks,
                      format("%s. So the oracle keeps those floats as they are: it computes in double "
                             "between load and store, and rounds there.",
                             get_string(oracle, "kept")));
    if (get_bool(oracle, "sub_groups"))
        strings_add(&remarks, "For its sub-groups, the oracle runs on this device itself, and is optimized.");
    if (*get_string(oracle, "dispute"))
        strings_adopt(&remarks, format("The oracle is not confirmed: %s.", get_string(oracle, "dispute")));
    if (*get_string(oracle, "no_reach"))
        strings_adopt(&remarks,
                      format("No limit was found for what rounding can do (%s), so only a NaN or an "
                             "infinity fails.",
                             get_string(oracle, "no_reach")));
    char *text = strings_join(&remarks, " ");
    strings_free(&remarks);
    return text;
}
