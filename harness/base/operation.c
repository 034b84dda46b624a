#include "harness/base/operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum type type_in_role(const struct sweep_test *test, enum type_role role, int width) {
    const struct type_info *info = &type_info[test->type];
    switch (role) {
    case INT:
        return I32;
    case UINT:
        return U32;
    case TRUTH:
        return width == 1 ? I32 : integer_type(info->size, true);
    case SIGNED:
    case UNSIGNED:
        return integer_type(info->size, role == SIGNED);
    case WIDER:
        return integer_type(2 * info->size, info->is_signed);
    case TARGET:
        return test->target;
    default:
        return test->type;
    }
}

struct operation operation_of(const struct sweep_test *test, unsigned mixed_form, int width) {
    const struct call_signature *signature = test->function->signature;
    const bool whole = signature->shape == TO_SCALAR || signature->shape == TO_VECTOR;
    struct operation operation = {
        .test = test,
        .function = test->function,
        .type = test->type,
        .width = signature->shape == LANES ? 0
                 : whole || width == 1     ? width
                                           : 2,
        .lanes = whole ? width : 1,
        .scalars = mixed_form | signature->always_scalar,
    };
    for (int k = 0; k < 4 && signature->arguments[k]; k++)
        for (int lane = 0; lane < operation.lanes; lane++)
            operation.operands[operation.operand_count++] =
                type_in_role(test, signature->arguments[k], width);
    for (int k = 0; k < 2 && signature->results[k]; k++)
        for (int lane = 0; lane < (signature->shape == TO_VECTOR ? width : 1); lane++)
            operation.results[operation.result_count++] = type_in_role(test, signature->results[k], width);
    return operation;
}

void input_decode(const struct operation *operation, struct input *input) {
    for (int k = 0; k < operation->operand_count; k++)
        input->x[k] = value_of(operation->operands[k], input->bits[k]);
}

void input_set(const struct operation *operation, struct input *input, int operand, real value) {
    const enum type type = operation->operands[operand];
    const struct type_info *info = &type_info[type];
    if (info->is_float)
        value = round_to(type, value, TO_NEAREST);
    else
        value = value >= info->highest ? info->highest : value > info->lowest ? rintl(value) : info->lowest;
    input->bits[operand] = bits_of(type, value);
    input->x[operand] = value_of(type, input->bits[operand]);
}

struct input input_from_texts(const struct operation *operation, const struct strings *operands) {
    struct input input = {0};
    for (int k = 0; k < operation->operand_count; k++) {
        const char *text = (size_t)k < operands->count ? operands->items[k] : NULL;
        const struct type_info *info = &type_info[operation->operands[k]];
        input_set(operation, &input, k, text ? strtold(text, NULL) : 1);
        if (text && info->is_float && strcmp(text, "-nan") == 0)
            input.bits[k] |= UINT64_C(1) << (8 * info->size - 1);
    }
    input_decode(operation, &input);
    return input;
}
