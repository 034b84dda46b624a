/* Runs the folding tests of one flag set and width as one kernel, and has MPFR judge every result. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/process/task.h"
#include "harness/repro/recorder.h"
#include "suite/compiler/fold.h"

enum { OPERAND_PLANES = 3, RESULT_PLANES = 2 };

struct planes {
    char *in, *out;
    uint32_t size; /* bytes, of each */
    uint64_t nanoseconds;
};

struct evidence {
    const struct input *input;
    size_t offset, index; /* of its site, and in it */
    real got[MAX_RESULTS];
    struct finding finding;
};

struct score {
    uint64_t judged, failures, digest;
    double max_ulp;
    struct evidence worst;
};

static struct evidence examine(const struct fold *fold, const struct site *site, size_t i,
                               const struct planes *planes) {
    const struct operation *operation = &fold->operation;
    struct evidence evidence = {.input = &fold->inputs[site->first + i], .offset = site->offset, .index = i};
    bool poisoned = true;
    for (int r = 0; r < operation->result_count; r++) {
        const enum type type = operation->results[r];
        const uint64_t bits = load_bits(type, planes->out + (size_t)r * planes->size + site->offset, i);
        evidence.got[r] = value_of(type, bits);
        poisoned &= bits == SWEEP_POISON >> (64 - 8 * type_info[type].size);
    }
    struct finding *finding = &evidence.finding;
    *finding = judge_settled(operation, &fold->rules, evidence.input, evidence.got);
    if (poisoned &&
        (finding->standing == IN_BREACH || (fold->rules.kind == LIMIT_NONE && !(finding->ulps <= 1))))
        *finding = (struct finding){IN_BREACH, FAULT_UNWRITTEN, .ulps = NAN, .want = finding->want};
    return evidence;
}

static bool is_worse(const struct finding *a, const struct finding *b) {
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->fault != b->fault ? a->fault > b->fault : a->ulps > b->ulps;
}

static struct score score_fold(const struct fold *fold, const struct planes *planes) {
    struct score score = {.max_ulp = NAN};
    for (const struct site *site = fold->sites; site < fold->sites + fold->site_count; site++) {
        for (size_t i = 0; i < site->count; i++) {
            const struct evidence evidence = examine(fold, site, i, planes);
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

static json_t *worst_json(const struct fold *fold, const struct evidence *evidence) {
    const struct operation *operation = &fold->operation;
    const int result = evidence->finding.result;
    json_t *operands = json_array(), *worst = json_pack("{so}", "args", operands);
    for (int k = 0; k < operation->operand_count; k++) {
        const real x = evidence->input->x[k];
        char *text = isnan(x) && signbit(x) ? duplicate("-nan") : value_text(operation->operands[k], x);
        json_array_append_new(operands, json_string(text));
        free(text);
    }
    const real want = evidence->finding.want;
    set_owned_string(worst, "got", value_text(operation->results[result], evidence->got[result]));
    set_owned_string(worst, "want", value_text(isnan(want) ? F32 : operation->results[result], want));
    if (result > 0) {
        set_integer(worst, "result", result);
        set_string(worst, "where", "the result through the pointer");
    }
    return worst;
}

static char *failure_reason(const struct fold *fold, const struct score *score) {
    static const char *const faults[FAULT_COUNT] = {
        [FAULT_ZERO_SIGN] = "has the wrong sign of zero",
        [FAULT_ROUNDING] = "is not correctly rounded",
        [FAULT_OVER_LIMIT] = "has an error over the limit",
        [FAULT_VALUE] = "has a wrong value",
        [FAULT_EDGE_CASE] = "is not the prescribed one",
        [FAULT_NOT_FINITE] = "has a wrong or missing NaN or infinity",
        [FAULT_UNWRITTEN] = "was not written",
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
    char *source = fold_source(fold, 1);
    uint64_t hash = random_seed_for(0, source);
    for (size_t i = 0; i < fold->input_count; i++)
        hash = XXH3_64bits_withSeed(fold->inputs[i].bits,
                                    (size_t)fold->operation.operand_count * sizeof(uint64_t), hash);
    free(source);
    return hash;
}

/* What clgauge repro needs to write the operation out again, or failing that to replay the launch. */
static void describe_failure(json_t *fields, const struct fold *fold, const struct evidence *worst,
                             size_t plane) {
    set_string(fields, "operation", fold->operation.test->name);
    set_integer(fields, "literals", fold->literals);
    if (!recorder_is_running())
        return;
    const int result = worst->finding.result;
    const size_t size = (size_t)type_info[fold->operation.results[result]].size;
    recorder_wrong_value((struct recorded_buffer){.argument = 1},
                         (result * plane + worst->offset) / size + worst->index,
                         legal_result(&fold->operation, &fold->rules, worst->input, result,
                                      worst->got[result], worst->finding.want));
}

static void report(struct task *task, size_t cell, struct fold *fold, const struct planes *planes) {
    const struct score score = score_fold(fold, planes);
    const struct rules *rules = &fold->rules;
    if (!score.worst.input) {
        task_report(task, cell, VERDICT_SKIP, "no input has a defined result under these flags", NULL);
        return;
    }
    json_t *fields = json_object();
    set_integer(fields, "inputs", (int64_t)score.judged);
    set_integer(fields, "failures", (int64_t)score.failures);
    set_number(fields, "max_ulp", score.max_ulp);
    set_number(fields, "limit_ulp",
               rules->kind == LIMIT_NONE || rules_vary(rules) ? NAN
               : rules->kind != LIMIT_ROUNDED                 ? rules->bound.ulps
               : rules->rounding == TO_NEAREST                ? 0.5
                                                              : 1);
    if (rules->kind == LIMIT_ROUNDED)
        set_bool(fields, "correctly_rounded", true);
    json_object_set_new(fields, "worst", worst_json(fold, &score.worst));
    if (score.failures)
        describe_failure(fields, fold, &score.worst, planes->size);
    set_hash(fields, "stimulus", stimulus_of(fold));
    set_hash(fields, "digest", score.digest);
    set_integer(fields, "kernel_ns", (int64_t)planes->nanoseconds);
    char *reason = score.failures ? failure_reason(fold, &score) : NULL;
    task_report(task, cell,
                reason                      ? VERDICT_FAIL
                : rules->kind == LIMIT_NONE ? VERDICT_MEASURED
                                            : VERDICT_PASS,
                reason, fields);
    free(reason);
}

static void lay_out_operands(const struct fold *fold, struct planes *planes) {
    for (const struct site *site = fold->sites; site < fold->sites + fold->site_count; site++)
        for (int k = 0; k < fold->operation.operand_count; k++)
            for (size_t i = 0; i < site->count; i++)
                store_bits(fold->operation.operands[k], planes->in + (size_t)k * planes->size + site->offset,
                           i, fold->inputs[site->first + i].bits[k]);
}

static void launch(struct task *task, struct ocl_program *program, struct planes *planes) {
    const size_t in_size = OPERAND_PLANES * (size_t)planes->size,
                 out_size = RESULT_PLANES * (size_t)planes->size;
    const uint32_t unused = 0;
    for (size_t i = 0; i < out_size / sizeof(uint64_t); i++)
        store_bits(U64, planes->out, i, SWEEP_POISON);
    struct ocl_kernel *kernel = ocl_kernel_new(program, "fold");
    struct ocl_buffer *in = ocl_buffer_new(task->ocl, in_size), *out = ocl_buffer_new(task->ocl, out_size);
    ocl_write(in, 0, in_size, planes->in);
    ocl_write(out, 0, out_size, planes->out);
    const struct ocl_argument arguments[] = {ARG_BUFFER(in), ARG_BUFFER(out), ARG_VALUE(planes->size),
                                             ARG_VALUE(unused)};
    const struct ocl_range range = {.global = {FOLD_ITEMS}, .local = {1}}; /* the cheapest to compile */
    planes->nanoseconds = ocl_launch(kernel, range, arguments, COUNT_OF(arguments));
    ocl_read(out, 0, out_size, planes->out);
    ocl_buffer_free(in);
    ocl_buffer_free(out);
    ocl_kernel_free(kernel);
}

/* A bad flag or a broken kernel file fails every program, and halving would only repeat that. */
static bool something_builds(struct task *task, const struct fold *folds) {
    char *source = fold_source(folds, 0), *log = NULL;
    struct ocl_program *program = task_build(task, source, task->cells[0].flags, &log);
    const bool built = program;
    ocl_program_free(program);
    free(source);
    free(log);
    return built;
}

/* Cells `first` to `end`. A program that does not build is halved, until `log` is about one cell. */
static void run_cells(struct task *task, struct fold *folds, size_t first, size_t end) {
    size_t size = sizeof(uint64_t);
    for (size_t c = first, offset = 0; c < end; c++) {
        (c == first ? task_blame : task_blame_also)(task, c);
        offset = fold_place(&folds[c], offset);
        size = larger(size, offset);
    }
    char *source = fold_source(folds + first, end - first), *log = NULL;
    struct ocl_program *program = task_build(task, source, task->cells[0].flags, &log);
    if (program) {
        struct planes planes = {allocate(OPERAND_PLANES, size), allocate(RESULT_PLANES, size), (uint32_t)size,
                                0};
        for (size_t c = first; c < end; c++)
            lay_out_operands(&folds[c], &planes);
        launch(task, program, &planes);
        planes.nanoseconds /= larger(end - first, 1);
        for (size_t c = first; c < end && !task_failed(task); c++)
            report(task, c, &folds[c], &planes);
        free(planes.in);
        free(planes.out);
    } else if (end - first == 1 || task_failed(task) || !something_builds(task, folds)) {
        for (size_t c = first; c < end; c++)
            task_report_build_error(task, c, log);
    } else {
        run_cells(task, folds, first, (first + end) / 2);
        run_cells(task, folds, (first + end) / 2, end);
    }
    ocl_program_free(program);
    free(source);
    free(log);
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
    run_cells(task, folds, 0, task->cell_count);
    for (size_t c = 0; c < task->cell_count; c++)
        fold_free(&folds[c]);
    free(folds);
}

static const struct job_kind folding_kind = {.name = "folding", .run = run, .small_kernels = true};
REGISTER_JOB_KIND(folding_kind)
