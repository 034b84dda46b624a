/* The job that runs a case file's tests on Oclgrind, and gives a report for each: see sanitizer.h.
 *
 * Its spec has "carried", the directory with the buffers that tests hand on, and "kernels", the number
 * of cells that come first because they are the first of their kernel. Budgets are in CPU seconds, so a
 * busy machine covers as much as an idle one. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/false_alarms.h"
#include "harness/check/fences.h"
#include "harness/check/finding.h"
#include "harness/check/piglit.h"
#include "harness/check/sanitizer.h"
#include "harness/check/unset.h"

enum {
    FIRST_ITEMS = 256,    /* a launch of so many work-items runs whole at once */
    SMALL_ITEMS = 1024,   /* and one of so many in a second run, if that fits the time of the first */
    FIRST_GROUPS = 3,     /* of a larger one: the first, its neighbour and the last */
    FIRST_SECONDS = 6,    /* the limit of that run */
    MORE_SECONDS = 1,     /* what a wider sample may be expected to take */
    FILE_SECONDS = 20,    /* after which no further test of a file begins */
    RECORDED_SECONDS = 2, /* the same for the further launches of a recorded kernel */
    DEFAULT_GROUP = 64,   /* the most work-items in a group whose size is left to the driver */
    /* Watching for races takes 48 bytes of memory for each byte of a buffer. */
    MOST_RACE_BYTES = 16 << 20,
};

struct sanitizing {
    struct simulator *simulator;
    size_t place;
    struct ocl_range range;
    bool is_open; /* the size of its work-groups is left to the driver */
    unsigned watch;
    struct record report;
    struct record doubt; /* a failure that may do no harm, such as a barrier that lacks only its flag */
    struct strings gaps; /* what was not covered, in words */
    bool is_guarded;     /* the finding is one that the guards make safe to run */
};

static const struct case_test *test_of(const struct sanitizing *run) {
    return &run->simulator->chain->program.file.tests[run->place];
}

static struct sighting_place place_of(const struct sanitizing *run, const struct simulation_order *order,
                                      const struct simulation *simulation) {
    return (struct sighting_place){&run->simulator->chain->program, test_of(run), order->sample, simulation};
}

/* False if the groups are not all of one size. */
static bool find_range(struct sanitizing *run) {
    const struct program *program = &run->simulator->chain->program;
    const struct launch *launch = &test_of(run)->launch;
    struct ocl_range *range = &run->range;
    range->dimensions = (unsigned)larger(launch->dimensions, 1);
    memcpy(range->global, launch->global, sizeof range->global);
    memcpy(range->local, launch->local, sizeof range->local);
    memcpy(range->offset, launch->offset, sizeof range->offset);
    if (range->local[0] == 0 && strstr(program->text, "reqd_work_group_size"))
        simulator_required_group(run->simulator, launch->kernel, range->local);
    const bool is_open = run->is_open = range->local[0] == 0;
    size_t room = may_mean_groups_of_one(program, test_of(run)) ? 1 : DEFAULT_GROUP;
    for (size_t d = 0; d < range->dimensions; d++) {
        for (size_t size = room; is_open && (range->local[d] == 0 || range->global[d] % range->local[d]);
             size--)
            range->local[d] = size;
        room /= is_open ? range->local[d] : 1;
        if (range->local[d] == 0 || range->global[d] == 0 || range->global[d] % range->local[d])
            return false;
    }
    return true;
}

static void add_gap(struct sanitizing *run, char *words) {
    strings_add_new(&run->gaps, words);
    free(words);
}

static void weigh_races(struct sanitizing *run, struct simulation_order order,
                        const struct sighting_place *place) {
    const struct alarms *alarms = &place->simulation->alarms;
    struct fence_trials trials = {run->simulator, order, .seen = place->simulation};
    for (const struct alarm *race = alarms->items; race < alarms->items + alarms->count; race++) {
        const enum alarm_worth worth =
            race->kind == ALARM_RACE
                ? alarm_worth(race, place->program, place->test->launch.kernel, place->sample)
                : ALARM_IS_FALSE;
        const enum fence_answer fence = worth == ALARM_HOLDS ? try_fences(&trials, race) : FENCE_NOT_NEEDED;
        if (fence != FENCE_NOT_NEEDED)
            report_race(fence == FENCE_MISSING ? &run->doubt : &run->report, place, race,
                        fence == FENCE_MISSING);
        if (worth == ALARM_IS_UNDECIDED)
            add_gap(run, duplicate("races between work-groups were not judged, since the kernel orders "
                                   "them with atomic functions and fences"));
    }
    fence_trials_free(&trials);
}

/* Reports the alarms of the gravest kind that holds. */
static void weigh_alarms(struct sanitizing *run, struct simulation_order order,
                         const struct simulation *seen) {
    const struct sighting_place place = place_of(run, &order, seen);
    const struct alarms *alarms = &seen->alarms;
    run->is_guarded = true;
    for (enum alarm_kind kind = 0; kind < ALARM_RACE; kind++) {
        const bool is_gravest = run->report.verdict != VERDICT_FAIL;
        for (const struct alarm *alarm = alarms->items; alarm < alarms->items + alarms->count; alarm++) {
            if (alarm->kind != kind ||
                alarm_worth(alarm, place.program, place.test->launch.kernel, place.sample) != ALARM_HOLDS)
                continue;
            if (is_gravest)
                report_alarm(&run->report, &place, alarm);
            run->is_guarded &= stays_in_guard_zones(&place, alarm);
        }
    }
    if (run->report.verdict != VERDICT_FAIL)
        weigh_races(run, order, &place);
    for (enum alarm_kind kind = ALARM_MISALIGNED; kind <= ALARM_OFF_IMAGE; kind++)
        if (alarm_of_kind(alarms, kind) && run->doubt.verdict != VERDICT_FAIL)
            report_alarm(&run->doubt, &place, alarm_of_kind(alarms, kind));
    const struct alarm *other = alarm_of_kind(alarms, ALARM_OTHER);
    if (other)
        replace_text(&run->report.note, format("Oclgrind remarks on line %d of %s: %.200s.",
                                               other->sites[0].line, other->sites[0].file, other->headline));
}

/* Oclgrind takes the padding of a struct, or a lane that is never used, for a fault: so an experiment
 * decides. It also stands in where Oclgrind could not watch. */
static void weigh_unset(struct sanitizing *run, struct simulation_order order,
                        const struct simulation *seen) {
    const struct alarm *use = alarm_of_kind(&seen->alarms, ALARM_UNSET);
    if (!use && (order.watch & WATCH_UNSET))
        return;
    const struct node *culprit;
    order.cpu_seconds = 2 + 3 * seen->seconds;
    const enum unset_answer answer = try_unset_values(run->simulator, order, &culprit);
    const struct sighting_place place = place_of(run, &order, seen);
    if (answer == UNSET_MATTERS)
        report_unset(&run->report, &place, use, culprit);
    else if (answer == UNSET_UNKNOWN && use)
        add_gap(run, format("an alarm about an uninitialized value at %s:%d could not be checked%s",
                            use->sites[0].file, use->sites[0].line,
                            place.program->tree.nodes ? "" : " without clang"));
    else if (answer == UNSET_UNKNOWN)
        add_gap(run, duplicate("uninitialized values were not watched"));
}

/* Returns the seconds that the kernel took, or NAN if there is no use in going on. */
static double watch_groups(struct sanitizing *run, size_t count, double limit) {
    struct group_sample sample = group_sample_of(run->range, count);
    struct simulation_order order = {run->place, &sample, run->watch, .cpu_seconds = limit};
    struct simulation seen = simulate(run->simulator, order);
    if (seen.has_begun && seen.ending == ENDING_CRASH && (run->watch & WATCH_UNSET)) {
        alarms_free(&seen.alarms);
        order.watch = run->watch &= ~(unsigned)WATCH_UNSET; /* the part of Oclgrind that crashes most */
        seen = simulate(run->simulator, order);
    }
    struct sanitizer_coverage *coverage = record_sanitizer(&run->report);
    weigh_alarms(run, order, &seen);
    if (seen.ending == ENDING_DONE && run->report.verdict != VERDICT_FAIL)
        weigh_unset(run, order, &seen);
    coverage->total_groups = sample.total;
    if (seen.ending == ENDING_DONE || run->report.verdict == VERDICT_FAIL)
        coverage->groups = sample.count;
    else if (coverage->groups == 0)
        add_gap(run, duplicate(seen.trouble.text));
    alarms_free(&seen.alarms);
    free(sample.chosen);
    return seen.ending == ENDING_DONE && run->report.verdict != VERDICT_FAIL ? seen.seconds : NAN;
}

/* The first two groups, on the start of each buffer. If they stay within that, they do all as in the whole.
 */
static void watch_races_on_cut_buffers(struct sanitizing *run, size_t buffers) {
    struct group_sample sample = group_sample_of(run->range, FIRST_GROUPS);
    sample.count = smaller(sample.count, 2);
    const struct simulation_order order = {run->place, &sample, WATCH_RACES,
                                           .most_bytes = MOST_RACE_BYTES / 4 / buffers,
                                           .cpu_seconds = FIRST_SECONDS};
    struct simulation seen = simulate(run->simulator, order);
    const bool stayed =
        !alarm_of_kind(&seen.alarms, ALARM_READ_OUTSIDE) && !alarm_of_kind(&seen.alarms, ALARM_WRITE_OUTSIDE);
    if (stayed)
        weigh_alarms(run, order, &seen);
    if (run->report.verdict == VERDICT_FAIL) {
        record_sanitizer(&run->report)->groups = sample.count;
        record_sanitizer(&run->report)->total_groups = sample.total;
    } else {
        add_gap(run, format("with over %d MiB of buffers, races were %s", MOST_RACE_BYTES >> 20,
                            stayed && seen.ending == ENDING_DONE ? "watched in the first two work-groups only"
                                                                 : "not watched"));
    }
    alarms_free(&seen.alarms);
    free(sample.chosen);
}

/* `more` is what the wider sample may take. */
static void watch_test(struct sanitizing *run, double more) {
    const struct case_test *test = test_of(run);
    const struct sanitizer_coverage *coverage = record_sanitizer(&run->report);
    size_t bytes = 0, buffers = 0, items = 1;
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++) {
        const bool is_memory =
            (a->kind == ARGUMENT_BUFFER || a->kind == ARGUMENT_IMAGE) && a->in.fill != FILL_NULL;
        bytes += is_memory ? shape_bytes(argument_result(a)->shape) : 0;
        buffers += is_memory;
    }
    for (size_t d = 0; d < run->range.dimensions; d++)
        items *= run->range.global[d];
    run->watch = WATCH_UNSET | (bytes <= MOST_RACE_BYTES ? WATCH_RACES : 0);
    if (buffers && !(run->watch & WATCH_RACES))
        watch_races_on_cut_buffers(run, buffers);
    if (run->report.verdict == VERDICT_FAIL)
        return;
    const double seconds = watch_groups(run, items <= FIRST_ITEMS ? SIZE_MAX : FIRST_GROUPS, FIRST_SECONDS);
    more = items <= SMALL_ITEMS ? FIRST_SECONDS / 2.0 : more;
    /* By powers of two, so that a little noise in the time seldom changes the sample. */
    size_t wider = coverage->groups;
    while (wider < coverage->total_groups && seconds * 2 * (double)wider <= more * (double)coverage->groups)
        wider *= 2;
    if (wider > coverage->groups)
        watch_groups(run, wider, fmin(1 + 3 * more, FIRST_SECONDS));
}

/* Loads what the test takes from earlier ones. */
static bool fetch_carried(struct chain *chain, size_t place) {
    const struct case_file *file = &chain->program.file;
    struct error ignored;
    bool ok = true;
    for (size_t i = 0; ok && i < file->tests[place].argument_count; i++) {
        const struct contents *in = &file->tests[place].arguments[i].in;
        if (in->fill != FILL_FROM)
            continue;
        const struct case_test *earlier = &file->tests[in->from_test];
        const struct shape shape = argument_result(&earlier->arguments[in->from_argument])->shape;
        if (!chain->carried[in->from_test])
            chain->carried[in->from_test] = allocate(earlier->argument_count, sizeof(struct array));
        struct array *array = &chain->carried[in->from_test][in->from_argument];
        ok = array->values ||
             output_fetch(get_string(chain->task->spec, "carried"), in->from_test, in->from_argument,
                          shape.type, shape_values(shape), array, &ignored);
    }
    return ok;
}

/* Takes over the doubt, if there is nothing graver to report. */
static void report_doubt(struct sanitizing *run) {
    if (run->doubt.verdict == VERDICT_FAIL && run->report.verdict != VERDICT_FAIL) {
        run->doubt.sanitizer = run->report.sanitizer;
        run->report.sanitizer = NULL;
        record_free(&run->report);
        run->report = record_take(&run->doubt);
        run->report.verdict = VERDICT_MEASURED;
    }
    record_free(&run->doubt);
}

static void sanitize_cell(struct simulator *simulator, size_t cell, double spent) {
    struct task *task = simulator->chain->task;
    const int budget =
        simulator->chain->program.file.recorded_on && (int64_t)cell >= get_integer(task->spec, "kernels")
            ? RECORDED_SECONDS
            : FILE_SECONDS;
    const double seconds_left = budget - spent;
    struct sanitizing run = {simulator, chain_place(simulator->chain, cell), .report = record_blank(),
                             .doubt = record_blank()};
    struct sanitizer_coverage *coverage = record_sanitizer(&run.report);
    task_blame(task, cell);
    if (seconds_left <= 0)
        add_gap(&run, format("the %d s that a file may take on Oclgrind were spent", budget));
    else if (!fetch_carried(simulator->chain, run.place))
        add_gap(&run, duplicate("an earlier stage gave it no input"));
    else if (!find_range(&run))
        add_gap(&run, duplicate("its work-groups are not all of one size"));
    else
        watch_test(&run, fmin(MORE_SECONDS, seconds_left / 4 / (double)(task->cell_count - cell)));
    if (run.report.verdict != VERDICT_FAIL)
        run.report.verdict = coverage->groups ? VERDICT_PASS : VERDICT_SKIP;
    else if (!run.is_guarded)
        task_send(task, json_pack("{s:I}", "unsafe", (json_int_t)run.place));
    if (run.report.verdict == VERDICT_FAIL && run.is_open &&
        kernel_cooperates(&simulator->chain->program, test_of(&run)->launch.kernel))
        replace_text(
            &run.report.fix,
            format("%s If the kernel needs work-groups of one size, give the test a local_size: a driver "
                   "may choose any.",
                   run.report.fix));
    report_doubt(&run);
    replace_text(&coverage->reason, strings_join(&run.gaps, "; "));
    strings_free(&run.gaps);
    task_record(task, cell, &run.report);
}

static void run_sanitizer(struct task *task) {
    struct chain chain;
    struct simulator simulator = {.chain = &chain};
    const double start = cpu_seconds_used();
    const bool opened = chain_open(&chain, task);
    for (size_t cell = 0; opened && cell < task->cell_count; cell++)
        sanitize_cell(&simulator, cell, cpu_seconds_used() - start);
    simulator_close(&simulator);
    chain_close(&chain);
}

static const struct job_kind sanitizer_job = {.name = SANITIZER_JOB, .run = run_sanitizer};
REGISTER_JOB_KIND(sanitizer_job)
