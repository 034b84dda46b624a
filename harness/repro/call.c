#include "harness/repro/call.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/task.h"
#include "harness/sweep/catalog.h"

static struct input input_of(const struct operation *operation, const json_t *operands) {
    struct input input = {0};
    for (int k = 0; k < operation->operand_count; k++) {
        const char *text = json_string_value(json_array_get(operands, (size_t)k));
        const struct type_info *info = &type_info[operation->operands[k]];
        input_set(operation, &input, k, text ? strtold(text, NULL) : 1);
        if (text && info->is_float && strcmp(text, "-nan") == 0)
            input.bits[k] |= UINT64_C(1) << (8 * info->size - 1);
    }
    input_decode(operation, &input);
    return input;
}

/* A record of another family names the `operation` that it wrote out. */
static const char *swept_test(const struct failure *failure) {
    const char *other = get_string(failure->json, "operation");
    return *other ? other : failure->record->test;
}

static bool operation_in(const struct failure *failure, struct operation *operation) {
    const struct record *record = failure->record;
    const char *name = swept_test(failure);
    const struct sweep_test *test = sweep_test_named(name, NULL);
    if (!test || record->width < 1 || record->width > MOST_LANES)
        return false;
    const unsigned widths = test->function->signature->widths;
    return ((widths ? widths : ALL_WIDTHS) & WIDTH(record->width)) &&
           sweep_operation(name, name == record->test ? record->variant : "", record->width, operation);
}

/* Where the record has one lane's operands, all lanes get them. */
static void read_arguments(const struct failure *failure, const struct operation *operation,
                           struct call *call) {
    const json_t *worst = json_object_get(failure->json, "worst"), *lanes = json_object_get(worst, "lanes");
    for (int first = 0; first < operation->operand_count; first += operation->lanes) {
        const int k = call->argument_count++;
        struct call_argument *argument = &call->arguments[k];
        *argument = (struct call_argument){.type = operation->operands[first],
                                           .width = operation->scalars >> k & 1 ? 1 : call->width,
                                           .is_literal = get_integer(failure->json, "literals") >> k & 1};
        for (int i = 0; i < argument->width; i++)
            store_bits(
                argument->type, argument->values, (size_t)i,
                input_of(operation, lanes ? json_array_get(lanes, (size_t)i) : json_object_get(worst, "args"))
                    .bits[operation->lanes > 1 ? first + i : first]);
    }
}

static int index_within(const json_t *object, const char *key, int count) {
    const int64_t index = get_integer(object, key);
    return index >= 0 && index < count ? (int)index : 0;
}

/* A record that ended early does not tell the -cl-std that was added. */
static char *flags_as_built(const struct failure *failure) {
    const char *flags = failure->record->flags, *recorded = get_string(failure->json, "cl_std");
    if (strstr(flags, "-cl-std="))
        return duplicate(flags);
    char *options = build_options(&failure->device, flags);
    const char *added = strstr(options, "-cl-std=");
    const char *language = !*recorded && added ? added + strlen("-cl-std=") : recorded;
    char *whole =
        format("%s%s%s%s", flags, *flags && *language ? " " : "", *language ? "-cl-std=" : "", language);
    free(options);
    return whole;
}

bool call_read(const struct failure *failure, struct call *call) {
    const struct record *record = failure->record;
    struct operation operation;
    if (!operation_in(failure, &operation))
        return false;
    const struct call_signature *signature = operation.function->signature;
    const json_t *worst = json_object_get(failure->json, "worst");
    const int result = index_within(worst, "result", operation.result_count);
    const bool components = signature->shape == TO_VECTOR;
    *call = (struct call){.spelling = operation.test->spelling,
                          .width = record->width,
                          .loads_half = strcmp(signature->form, "LOAD_HALF") == 0,
                          .stores_half = strcmp(signature->form, "STORE_HALF") == 0,
                          .results = {operation.results[0], operation.results[1]},
                          .result_count = components ? 1 : operation.result_count,
                          .result_width = signature->shape == TO_SCALAR ? 1 : record->width,
                          .result = components ? 0 : result,
                          .lane = components ? result : index_within(worst, "lane", record->width),
                          .has_range = record->verdict == VERDICT_FAIL && worst,
                          .flags = flags_as_built(failure)};
    read_arguments(failure, &operation, call);
    const struct rules rules = rules_for(&operation, &failure->device, call->flags);
    const struct input input = input_of(&operation, json_object_get(worst, "args"));
    if (call->has_range)
        call->range =
            accepted_results(&operation, &rules, &input, result, strtold(get_string(worst, "got"), NULL),
                             strtold(get_string(worst, "want"), NULL));
    return true;
}

static json_t *clue_json(enum type type, uint64_t bits) {
    json_t *clue = json_pack("{ss}", "type", type_info[type].name);
    set_hash(clue, "bits", bits);
    return clue;
}

json_t *sought_result(const struct failure *failure, struct accepted_range *range) {
    struct call call;
    struct operation operation;
    if (swept_test(failure) != failure->record->test || !operation_in(failure, &operation) ||
        !call_read(failure, &call))
        return NULL;
    free(call.flags);
    if (!call.has_range)
        return NULL;
    *range = call.range;
    const json_t *worst = json_object_get(failure->json, "worst");
    const struct input input = input_of(&operation, json_object_get(worst, "args"));
    json_t *operands = json_array();
    for (int k = 0; k < operation.operand_count; k++)
        json_array_append_new(operands, clue_json(operation.operands[k], input.bits[k]));
    return json_pack("{so si so}", "operands", operands, "result",
                     index_within(worst, "result", operation.result_count), "got",
                     clue_json(range->type, bits_of(range->type, range->got)));
}

char *needed_extensions(const struct failure *failure) {
    const char *slash = strrchr(swept_test(failure), '/');
    enum type named = U8;
    unsigned types = slash && type_named(slash + 1, &named) ? 1U << named : 0;
    const struct sweep_test *test = sweep_test_named(swept_test(failure), NULL);
    if (test && test->function->signature->results[0] == TARGET)
        types |= 1U << test->target;
    const bool half = (types >> F16 & 1) && !(test && test->half_is_storage), wide = types >> F64 & 1;
    return format("%s%s%s", half ? "cl_khr_fp16" : "", half && wide ? " " : "", wide ? "cl_khr_fp64" : "");
}
