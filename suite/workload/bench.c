#include "suite/workload/bench.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "suite/workload/testimony.h"

/* A run's poisons have two bits an array, for its surroundings and for its contents. With both clear the
 * surroundings are NaN and the contents huge. They are opposite so that a result that took on the poison of
 * a guard zone does not look unwritten. */
#define SURROUNDINGS(array) (1U << 2 * (array))
#define CONTENTS(array) (2U << 2 * (array))
enum { ALL_SWAPPED = (1 << 2 * MOST_ARRAYS) - 1 };

/* Runs that must agree before a difference is put down to a poison, and not to chance. */
enum { CONFIRMATIONS = 3 };

static enum poison surroundings_poison(unsigned poisons, size_t array) {
    return poisons & SURROUNDINGS(array) ? POISON_HUGE : POISON_NAN;
}

static enum poison contents_poison(unsigned poisons, size_t array) {
    return poisons & CONTENTS(array) ? POISON_NAN : POISON_HUGE;
}

static bool is_padded(const struct operand *array) {
    return array->columns != array->stride;
}

struct bench bench_new(struct task *task, const struct workload *workload, const struct problem *problem) {
    struct bench bench = {.task = task, .workload = workload, .problem = problem};
    for (size_t i = 0; i < problem->array_count; i++) {
        const struct operand *array = &problem->arrays[i];
        bench.buffers[i] = guarded_new(task, array->type, array->count);
        bench.buffers[i].salt = (uint8_t)(i + 1);
        if (array->role == ROLE_INPUT)
            ocl_write(bench.buffers[i].buffer, 0, array_bytes(array), array->initial);
    }
    return bench;
}

void bench_free(struct bench *bench) {
    for (size_t i = 0; i < bench->problem->array_count; i++)
        guarded_free(&bench->buffers[i]);
}

static void reset_array(struct bench *bench, size_t index, unsigned poisons) {
    const struct operand *array = &bench->problem->arrays[index];
    struct guarded *guarded = &bench->buffers[index];
    guarded_poison_zones(guarded, surroundings_poison(poisons, index));
    if (is_padded(array)) {
        const uint64_t padding = poison_bits(array->type, surroundings_poison(poisons, index));
        const uint64_t unset = poison_bits(array->type, contents_poison(poisons, index));
        void *values = allocate(array_bytes(array), 1);
        for (size_t i = 0; i < array->count; i++)
            store_bits(array->type, values, i,
                       i % array->stride >= array->columns ? padding
                       : array->initial                    ? load_bits(array->type, array->initial, i)
                                                           : unset);
        ocl_write(guarded->buffer, 0, array_bytes(array), values);
        free(values);
    } else if (!array->initial) {
        guarded_poison_contents(guarded, contents_poison(poisons, index));
    } else if (array->role != ROLE_INPUT) {
        ocl_write(guarded->buffer, 0, array_bytes(array), array->initial);
    }
}

/* Only a problem's first fault counts: the others follow from it. */
struct fault {
    enum cause cause;
    char *words;
};

static void note_fault(struct fault *fault, enum cause cause, char *words) {
    if (fault->words)
        free(words);
    else
        *fault = (struct fault){cause, words};
}

/* Checks the array's surroundings, and reads it into `values`, if not NULL, with zeros for padding. */
static void collect_array(struct bench *bench, size_t index, void *values, struct fault *fault) {
    const struct operand *array = &bench->problem->arrays[index];
    struct guarded *guarded = &bench->buffers[index];
    int64_t element;
    if (guarded_overrun(guarded, &element))
        note_fault(fault, CAUSE_OUT_OF_BOUNDS_WRITE,
                   format("the kernel writes outside a buffer: %s[%" PRId64 "], of %zu elements", array->name,
                          element, array->count));
    if (!values)
        return;
    ocl_read(guarded->buffer, 0, array_bytes(array), values);
    for (size_t i = 0; is_padded(array) && i < array->count; i++) {
        if (i % array->stride < array->columns)
            continue;
        if (!fault->words && load_bits(array->type, values, i) != poison_bits(array->type, guarded->poison))
            note_fault(fault, CAUSE_OUT_OF_BOUNDS_WRITE,
                       format("the kernel writes outside a matrix: %s[%zu] is padding", array->name, i));
        store_bits(array->type, values, i, 0);
    }
}

/* The runs of one problem under one flag set. */
struct series {
    struct bench *bench;
    struct ocl_kernel *kernel;
    struct fault fault;
    uint64_t shortest_ns;
};

static struct answer run_once(struct series *series, unsigned poisons) {
    struct bench *bench = series->bench;
    const struct problem *problem = bench->problem;
    for (size_t i = 0; i < problem->array_count; i++)
        reset_array(bench, i, poisons);
    struct attempt attempt = {.problem = problem,
                              .kernel = series->kernel,
                              .buffers = bench->buffers,
                              .compute_units = bench->task->device.compute_units};
    bench->workload->launch(&attempt);
    series->shortest_ns = attempt.kernel_ns < series->shortest_ns ? attempt.kernel_ns : series->shortest_ns;
    struct answer answer = answer_new(problem);
    for (size_t i = 0; i < problem->array_count; i++)
        collect_array(bench, i, answer.arrays[i], &series->fault);
    return answer;
}

/* Whether so many runs with these poisons all give this digest. */
static bool always_gives(struct series *series, unsigned poisons, int runs, uint64_t digest) {
    bool same = true;
    for (int i = 0; i < runs && same; i++) {
        struct answer answer = run_once(series, poisons);
        same = answer_digest(series->bench->problem, &answer, 0) == digest;
        answer_free(&answer);
    }
    return same;
}

/* `swapped` is the answer with the other poisons, or NULL. */
static void find_unwritten(struct series *series, const struct answer *first, const struct answer *swapped) {
    const struct problem *problem = series->bench->problem;
    for (size_t a = 0; a < problem->array_count; a++) {
        const struct operand *array = &problem->arrays[a];
        const uint64_t poison = poison_bits(array->type, contents_poison(0, a));
        const uint64_t other = poison_bits(array->type, contents_poison(ALL_SWAPPED, a));
        for (size_t i = 0; !array->initial && !series->fault.words && i < array->count; i++)
            if (load_bits(array->type, first->arrays[a], i) == poison &&
                (!swapped || load_bits(array->type, swapped->arrays[a], i) == other))
                note_fault(
                    &series->fault, CAUSE_UNWRITTEN_OUTPUT,
                    format("the kernel never writes %s[%zu]: it still holds its poison", array->name, i));
    }
}

/* The two poisons gave different results. Swaps one poison after another, until the result changes. */
static void trace_difference(struct series *series, uint64_t digest, uint64_t swapped_digest) {
    const struct problem *problem = series->bench->problem;
    if (!always_gives(series, 0, CONFIRMATIONS, digest) ||
        !always_gives(series, ALL_SWAPPED, CONFIRMATIONS, swapped_digest))
        return;
    for (size_t a = 0; a < problem->array_count && !series->fault.words; a++) {
        const char *name = problem->arrays[a].name;
        if (!always_gives(series, CONTENTS(a) - 1, 1, digest))
            note_fault(
                &series->fault, CAUSE_OUT_OF_BOUNDS_READ,
                format("the kernel reads outside %s: the result changes with the poison around it", name));
        else if (!always_gives(series, 2 * CONTENTS(a) - 1, 1, digest))
            note_fault(
                &series->fault, CAUSE_UNWRITTEN_OUTPUT,
                format("the kernel reads %s before writing it: the result changes with its poison", name));
    }
}

/* A later run that may differ from the first must be right too. Only a failure is kept. */
static void judge_again(const struct bench *bench, const struct answer *answer, struct tally *tally) {
    struct tally trial = tally_new(tally->rules);
    bench->workload->judge(bench->problem, answer, &trial);
    if (trial.failures && !tally->failures)
        bench->workload->judge(bench->problem, answer, tally);
    tally_free(&trial);
}

struct observation bench_observe(struct bench *bench, struct ocl_kernel *kernel, int repeats,
                                 struct tally *tally) {
    const struct problem *problem = bench->problem;
    struct series series = {bench, kernel, .shortest_ns = UINT64_MAX};
    struct observation seen = {run_once(&series, 0), .runs = 1};
    const uint64_t digest = answer_digest(problem, &seen.answer, 0);
    if (problem->one_poison)
        find_unwritten(&series, &seen.answer, NULL);
    for (; seen.runs < (problem->one_poison ? 1 + (repeats > 0) : 2 + repeats) && !series.fault.words;
         seen.runs++) {
        const bool swap = seen.runs == 1;
        struct answer again = run_once(&series, swap ? ALL_SWAPPED : 0);
        const uint64_t other = answer_digest(problem, &again, 0);
        if (swap)
            find_unwritten(&series, &seen.answer, &again);
        seen.unlike_first += other != digest;
        if (other != digest && problem->order_dependent) {
            judge_again(bench, &again, tally);
        } else if (other != digest) {
            if (swap && !series.fault.words)
                trace_difference(&series, digest, other);
            note_fault(&series.fault, CAUSE_NONDETERMINISTIC,
                       duplicate("the result changes from run to run"));
        }
        answer_free(&again);
    }
    if (series.fault.words) {
        /* It is the better reason, even after a problem that only came out wrong. */
        if (!tally->causes) {
            free(tally->reason);
            tally->reason = NULL;
            json_object_del(tally->fields, "worst");
        }
        tally->causes |= CAUSE_BIT(series.fault.cause);
        tally_fail(tally, problem, series.fault.words);
    } else {
        bench->workload->judge(problem, &seen.answer, tally);
    }
    if (tally->failures)
        testify(bench, &seen.answer, tally);
    tally->digest = answer_digest(problem, &seen.answer, tally->digest);
    tally->kernel_ns += series.shortest_ns;
    return seen;
}
