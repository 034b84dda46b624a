#include "harness/repro/call.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/task.h"
#include "harness/sweep/catalog.h"

/* A record of another family names the `operation` that it wrote out. */
static const char *swept_test(const struct failing_cell *failure) {
    return *failure->record->operation ? failure->record->operation : failure->record->test;
}

static bool operation_in(const struct failing_cell *failure, struct operation *operation) {
    const struct record *record = failure->record;
    const char *name = swept_test(failure);
    return sweep_operation(name, name == record->test ? record->variant : "", record->width, operation);
}

/* Where the record has one lane's operands, all lanes get them. */
static void read_arguments(const struct record *record, const struct worst *worst,
                           const struct operation *operation, struct builtin_call *call) {
    for (int first = 0; first < operation->operand_count; first += operation->lanes) {
        const int k = call->argument_count++;
        struct call_argument *argument = &call->arguments[k];
        *argument = (struct call_argument){.type = operation->operands[first],
                                           .width = operation->scalars >> k & 1 ? 1 : call->width,
                                           .is_literal = record->literals >> k & 1};
        for (size_t i = 0; i < (size_t)argument->width; i++) {
            const struct input input =
                input_from_texts(operation, i < worst->lane_count ? &worst->lanes[i] : &worst->args);
            store_bits(argument->type, argument->values, i,
                       input.bits[(size_t)first + (operation->lanes > 1 ? i : 0)]);
        }
    }
}

static int index_within(int64_t index, int count) {
    return index >= 0 && index < count ? (int)index : 0;
}

/* A record that ended early does not tell the -cl-std that was added. */
static char *flags_as_built(const struct failing_cell *failure) {
    const char *flags = failure->record->flags, *recorded = failure->record->cl_std;
    if (strstr(flags, "-cl-std="))
        return duplicate(flags);
    char *options = build_options(failure->device, flags);
    const char *added = strstr(options, "-cl-std=");
    const char *language = !*recorded && added ? added + strlen("-cl-std=") : recorded;
    char *whole =
        format("%s%s%s%s", flags, *flags && *language ? " " : "", *language ? "-cl-std=" : "", language);
    free(options);
    return whole;
}

bool is_of_builtin(const struct failing_cell *failure) {
    struct operation operation;
    return operation_in(failure, &operation);
}

void call_read(const struct failing_cell *failure, struct builtin_call *call) {
    const struct record *record = failure->record;
    struct operation operation;
    operation_in(failure, &operation);
    const struct call_signature *signature = operation.function->signature;
    const struct worst *worst = record->worst ? record->worst : &(const struct worst){0};
    const int result = index_within(worst->result, operation.result_count);
    const bool components = signature->shape == TO_VECTOR;
    *call = (struct builtin_call){.spelling = operation.test->spelling,
                                  .width = record->width,
                                  .loads_half = strcmp(signature->form, "LOAD_HALF") == 0,
                                  .stores_half = strcmp(signature->form, "STORE_HALF") == 0,
                                  .results = {operation.results[0], operation.results[1]},
                                  .result_count = components ? 1 : operation.result_count,
                                  .result_width = signature->shape == TO_SCALAR ? 1 : record->width,
                                  .result = components ? 0 : result,
                                  .lane = components ? result : index_within(worst->lane, record->width),
                                  .has_range = record->verdict == VERDICT_FAIL && record->worst,
                                  .flags = flags_as_built(failure)};
    read_arguments(record, worst, &operation, call);
    const struct rules rules = rules_for(&operation, failure->device, call->flags);
    const struct input input = input_from_texts(&operation, &worst->args);
    if (record->worst && call->has_range)
        call->range = accepted_results(&operation, &rules, &input, result, strtold(record->worst->got, NULL),
                                       strtold(record->worst->want, NULL));
}

char *needed_extensions(const struct failing_cell *failure) {
    const char *slash = strrchr(swept_test(failure), '/');
    enum type named = U8;
    unsigned types = slash && type_named(slash + 1, &named) ? 1U << named : 0;
    const struct sweep_test *test = sweep_test_named(swept_test(failure), NULL);
    if (test && test->function->signature->results[0] == TARGET)
        types |= 1U << test->target;
    const bool half = (types >> F16 & 1) && !(test && test->half_is_storage), wide = types >> F64 & 1;
    return format("%s%s%s", half ? "cl_khr_fp16" : "", half && wide ? " " : "", wide ? "cl_khr_fp64" : "");
}
