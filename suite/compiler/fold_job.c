/* Runs the folding tests of one flag set and width as one kernel, and has MPFR judge every result. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/batch.h"
#include "harness/plan/quirks.h"
#include "harness/repro/recorder.h"
#include "suite/compiler/fold.h"

enum { OPERAND_PLANES = 3, RESULT_PLANES = 2 };

struct fold_results {
    const char *out;
    uint32_t size; /* bytes, of each */
    uint64_t nanoseconds;
    const struct launch_fault *fault;
};

struct fold_value {
    const struct input *input;
    size_t offset, index; /* of its site, and in it */
    real got[MAX_RESULTS];
    struct finding finding;
};

struct fold_score {
    uint64_t judged, failures, digest;
    double max_ulp;
    struct fold_value worst;
};

/* A plane holds values of many types. The poison of f16, over and over, is huge in all of them. */
static bool is_poison(const char *value, int size) {
    const uint64_t poison = poison_bits(F16, POISON_HUGE) * 0x0001000100010001;
    return memcmp(value, (const char *)&poison + (uintptr_t)value % 2, (size_t)size) == 0;
}

static struct fold_value examine(const struct fold *fold, const struct site *site, size_t i,
                                 const struct fold_results *planes) {
    const struct operation *operation = &fold->operation;
    struct fold_value evidence = {
        .input = &fold->inputs[site->first + i], .offset = site->offset, .index = i};
    bool poisoned = true;
    for (int r = 0; r < operation->result_count; r++) {
        const enum type type = operation->results[r];
        const char *value =
            planes->out + (size_t)r * planes->size + site->offset + i * (size_t)type_info[type].size;
        evidence.got[r] = value_of(type, load_bits(type, value, 0));
        poisoned &= is_poison(value, type_info[type].size);
    }
    struct finding *finding = &evidence.finding;
    *finding = judge_settled(operation, &fold->rules, evidence.input, evidence.got);
    if (poisoned &&
        (finding->standing == IN_BREACH || (fold->rules.kind == LIMIT_NONE && !(finding->ulps <= 1))))
        *finding = (struct finding){IN_BREACH, FAILURE_UNWRITTEN, .ulps = NAN, .want = finding->want};
    return evidence;
}

static bool is_worse(const struct finding *a, const struct finding *b) {
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->fault != b->fault ? a->fault > b->fault : a->ulps > b->ulps;
}

static struct fold_score score_fold(const struct fold *fold, const struct fold_results *planes) {
    struct fold_score score = {.max_ulp = NAN};
    for (const struct site *site = fold->sites; site < fold->sites + fold->site_count; site++) {
        for (size_t i = 0; i < site->count; i++) {
            const struct fold_value evidence = examine(fold, site, i, planes);
            if (evidence.finding.standing == NOT_JUDGED)
                continue;
            score.judged++;
            score.failures += evidence.finding.standing == IN_BREACH;
            score.max_ulp = fmax(score.max_ulp, evidence.finding.ulps);
            if (!score.worst.input || is_worse(&evidence.finding, &score.worst.finding))
                score.worst = evidence;
            for (int r = 0; r < fold->operation.result_count; r++) {
                const uint64_t bits = bits_of(fold->operation.results[r], evidence.got[r]);
                score.digest = XXH3_64bits_withSeed(&bits, sizeof bits, score.digest);
            }
        }
    }
    return score;
}

static void set_worst(struct record *record, const struct fold *fold, const struct fold_value *evidence) {
    const struct operation *operation = &fold->operation;
    const int result = evidence->finding.result;
    struct worst *worst =
        record_set_worst(record, operation->results[result], evidence->got[result], evidence->finding.want,
                         result > 0 ? duplicate("the result through the pointer") : NULL);
    if (isnan(evidence->finding.want))
        replace_text(&worst->want, value_text(F32, evidence->finding.want));
    if (result > 0)
        worst->result = result;
    for (int k = 0; k < operation->operand_count; k++) {
        const real x = evidence->input->x[k];
        strings_adopt(&worst->args,
                      isnan(x) && signbit(x) ? duplicate("-nan") : value_text(operation->operands[k], x));
    }
}

static char *failure_reason(const struct fold *fold, const struct fold_score *score) {
    static const char *const faults[FAILURE_KIND_COUNT] = {
        [FAILURE_ZERO_SIGN] = "has the wrong sign of zero",
        [FAILURE_ROUNDING] = "is not correctly rounded",
        [FAILURE_OVER_LIMIT] = "has an error over the limit",
        [FAILURE_VALUE] = "has a wrong value",
        [FAILURE_EDGE_CASE] = "is not the prescribed one",
        [FAILURE_NOT_FINITE] = "has a wrong or missing NaN or infinity",
        [FAILURE_UNWRITTEN] = "was not written",
    };
    const unsigned all = (1U << fold->operation.operand_count) - 1;
    return format("%llu of %llu results with %s are wrong; the worst %s", (unsigned long long)score->failures,
                  (unsigned long long)score->judged,
                  fold->literals == all ? "literal operands"
                  : fold->literals      ? "one literal operand"
                                        : "operands from a buffer",
                  faults[score->worst.finding.fault]);
}

/* Of the kernel as it would stand alone, and its inputs. */
static uint64_t stimulus_of(struct fold *fold) {
    fold_place(fold, 0);
    char *source = fold_source(fold, 1, false);
    uint64_t hash = random_seed_for(0, source);
    for (size_t i = 0; i < fold->input_count; i++)
        hash = XXH3_64bits_withSeed(fold->inputs[i].bits,
                                    (size_t)fold->operation.operand_count * sizeof(uint64_t), hash);
    free(source);
    return hash;
}

/* What clgauge repro needs to write the operation out again, or failing that to replay the launch. */
static void describe_failure(struct record *record, const struct fold *fold, const struct fold_value *worst,
                             size_t plane) {
    record->operation = duplicate(fold->operation.test->name);
    record->literals = fold->literals;
    if (!recorder_is_running())
        return;
    const int result = worst->finding.result;
    const size_t size = (size_t)type_info[fold->operation.results[result]].size;
    recorder_wrong_element(1, (result * plane + worst->offset) / size + worst->index,
                           accepted_results(&fold->operation, &fold->rules, worst->input, result,
                                            worst->got[result], worst->finding.want));
}

static void report(struct task *task, size_t cell, struct fold *fold, const struct fold_results *planes) {
    const struct fold_score score = score_fold(fold, planes);
    const struct rules *rules = &fold->rules;
    if (!score.worst.input) {
        task_verdict(task, cell, VERDICT_SKIP, "no input has a defined result under these flags");
        return;
    }
    struct record record =
        record_of_verdict(rules->kind == LIMIT_NONE ? VERDICT_MEASURED : VERDICT_PASS, NULL);
    record.inputs = score.judged;
    record.failures = score.failures;
    record.max_ulp = score.max_ulp;
    record.limit_ulp = rules_limit_ulp(rules);
    record.correctly_rounded = rules->kind == LIMIT_ROUNDED;
    set_worst(&record, fold, &score.worst);
    if (score.failures) {
        record.verdict = VERDICT_FAIL;
        record.reason = failure_reason(fold, &score);
        record.failure_kind = score.worst.finding.fault;
        describe_failure(&record, fold, &score.worst, planes->size);
    }
    record.stimulus = hex_hash(stimulus_of(fold));
    record.digest = hex_hash(score.digest);
    record.kernel_ns = planes->nanoseconds;
    batch_report(task, cell, &record, planes->fault);
}

static void lay_out_operands(const struct fold *fold, char *in, size_t plane) {
    for (const struct site *site = fold->sites; site < fold->sites + fold->site_count; site++)
        for (int k = 0; k < fold->operation.operand_count; k++)
            for (size_t i = 0; i < site->count; i++)
                store_bits(fold->operation.operands[k], in + (size_t)k * plane + site->offset, i,
                           fold->inputs[site->first + i].bits[k]);
}

/* The planes of results have gaps, so `examine` and not the launch tells which values are unwritten. */
static struct launch_outcome launch_folds(struct task *task, struct ocl_program *program,
                                          const struct fold *folds, size_t count, uint32_t plane) {
    const size_t halves = RESULT_PLANES * plane / sizeof(uint16_t);
    const uint32_t unused = 0;
    char *in = allocate(OPERAND_PLANES, plane), *out = allocate(RESULT_PLANES, plane);
    for (size_t i = 0; i < count; i++)
        lay_out_operands(&folds[i], in, plane);
    for (size_t i = 0; i < halves; i++)
        store_bits(F16, out, i, poison_bits(F16, POISON_HUGE));
    const struct launch_argument arguments[] = {
        {.name = "in", .type = U8, .count = OPERAND_PLANES * (size_t)plane, .values = in},
        {.name = "out", .use = USE_OUTPUT, .type = U8, .count = RESULT_PLANES * (size_t)plane, .values = out},
        VALUE_ARGUMENT(U32, &plane),
        VALUE_ARGUMENT(U32, &unused)};
    const struct ocl_range range = {.global = {FOLD_ITEMS}, .local = {1}}; /* the cheapest to compile */
    const struct launch_description description = {
        .call = {ocl_kernel_new(program, "fold"), range, arguments, COUNT_OF(arguments)}};
    const struct launch_outcome outcome = launch_examine(task, &description, ONE_POISON(POISON_HUGE));
    ocl_kernel_free(description.call.kernel);
    free(in);
    free(out);
    return outcome;
}

/* Returns the bytes of a plane. */
static uint32_t place_folds(const struct cell_batch *batch) {
    size_t offset = 0;
    for (size_t c = batch->first; c < batch->end; c++)
        offset = fold_place((struct fold *)batch->context + c, offset);
    return (uint32_t)larger(offset, sizeof(uint64_t));
}

static char *source_of(const struct cell_batch *batch) {
    place_folds(batch);
    const size_t count = batch->end - batch->first;
    return fold_source((struct fold *)batch->context + batch->first, count,
                       count > 1 && device_has_quirk(&batch->task->device, QUIRK_COMPILES_KERNELS_THRICE));
}

static bool run_folds(const struct cell_batch *batch, struct ocl_program *program) {
    struct fold *folds = batch->context;
    const size_t count = batch->end - batch->first;
    const uint32_t size = place_folds(batch);
    struct launch_outcome outcome = launch_folds(batch->task, program, folds + batch->first, count, size);
    const struct fold_results planes = {outcome.first.arrays[1].values, size, outcome.kernel_ns / count,
                                        &outcome.fault};
    const bool whole = !batch_must_split(batch, &outcome.fault);
    for (size_t c = batch->first; whole && c < batch->end && !task_failed(batch->task); c++)
        report(batch->task, c, &folds[c], &planes);
    launch_outcome_free(&outcome);
    return whole;
}

static void run(struct task *task) {
    struct fold *folds = allocate(task->cell_count, sizeof *folds);
    for (size_t c = 0; c < task->cell_count; c++) {
        const struct cell *cell = &task->cells[c];
        enum fold_variant variant = FOLD_FIRST_LITERAL;
        while (variant > FOLD_LITERAL && strcmp(fold_variant_names[variant], cell->variant) != 0)
            variant--;
        folds[c] = fold_new(fold_test_named(cell->test), variant, cell->width, &task->settings, &task->device,
                            cell->flags);
    }
    batch_run(&(struct batch_steps){source_of, run_folds},
              &(struct cell_batch){task, folds, .end = task->cell_count});
    for (size_t c = 0; c < task->cell_count; c++)
        fold_free(&folds[c]);
    free(folds);
}

static const struct job_kind folding_kind = {.name = "folding", .run = run, .small_kernels = true};
REGISTER_JOB_KIND(folding_kind)
