#include "harness/sweep/catalog.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/sample.h"
#include "harness/simd/simd.h"

enum { SIMULATED_INPUTS = 1536 }; /* an interpreter is a thousand times slower than a processor */

static struct sweep_family **families;
static size_t family_count;

void sweep_family_register(struct sweep_family *family) {
    APPEND(families, family_count, family);
}

void sweep_add(struct sweep_family *family, struct sweep_test test) {
    test.is_math = family->is_math;
    if (test.function->signature->results[0] != TARGET)
        test.target = test.type;
    if (!test.spelling)
        test.spelling = duplicate(test.function->spelling ? test.function->spelling : test.function->name);
    APPEND(family->tests, family->count, test);
}

void sweep_add_table(struct sweep_family *family, const char *prefix, const struct function *functions,
                     size_t count, enum type first, enum type last) {
    for (const struct function *function = functions; function < functions + count; function++)
        for (enum type type = first; type <= last; type++)
            if (!function->types || (function->types & TYPE_BIT(type)))
                sweep_add(family, (struct sweep_test){.name = format("%s/%s/%s", prefix, function->name,
                                                                     type_info[type].name),
                                                      .function = function,
                                                      .type = type});
}

void sweep_family_load(struct sweep_family *family) {
    if (family->count == 0)
        family->define(family);
}

void sweep_list(struct sweep_family *family, struct strings *names) {
    sweep_family_load(family);
    for (size_t i = 0; i < family->count; i++)
        strings_add(names, family->tests[i].name);
}

const struct sweep_test *sweep_test_named(const char *name, const struct sweep_family **family) {
    for (size_t f = 0; f < family_count; f++) {
        sweep_family_load(families[f]);
        if (family)
            *family = families[f];
        for (size_t i = 0; i < families[f]->count; i++)
            if (strcmp(families[f]->tests[i].name, name) == 0)
                return &families[f]->tests[i];
    }
    return NULL;
}

char *mixed_form_name(const struct call_signature *signature, unsigned mixed_form) {
    struct text name = {0};
    for (int k = 0; mixed_form && k < 4 && signature->arguments[k]; k++)
        text_add(&name, "%s%s", k ? "," : "", mixed_form >> k & 1 ? "scalar" : "vector");
    return text_take(&name);
}

bool sweep_operation(const char *test, const char *variant, int width, struct operation *operation) {
    const struct sweep_test *found = sweep_test_named(test, NULL);
    const struct call_signature *signature = found ? found->function->signature : NULL;
    if (!found || width < 1 || width > 16 ||
        !((signature->widths ? signature->widths : ALL_WIDTHS) & WIDTH(width)))
        return false;
    const unsigned forms[] = {0, signature->mixed_forms[0], signature->mixed_forms[1]};
    *operation = operation_of(found, 0, width);
    bool named = found->is_math && strcmp(variant, SEARCH_VARIANT) == 0;
    for (size_t i = 0; i < COUNT_OF(forms) && !named; i++) {
        char *name = mixed_form_name(signature, forms[i]);
        named = strcmp(name, variant) == 0;
        *operation = operation_of(found, forms[i], width);
        free(name);
    }
    return named;
}

const char *sweep_refusal(const struct operation *operation, const struct device *device,
                          const char *flag_set) {
    const struct function *function = operation->function;
    if (device->c_version < function->c_version)
        return function->c_version < 200 ? "the function needs OpenCL C 1.2"
                                         : "the function needs OpenCL C 2.0";
    if (function->extension && !device_has_extension(device, function->extension))
        return "the function needs an extension that the device lacks";
    const enum type types[] = {operation->type, operation->results[0],
                               operation->operands[operation->operand_count - 1]};
    const char *refusal = NULL;
    for (size_t i = 0; i < COUNT_OF(types) && !refusal; i++)
        refusal = device_refusal(device, types[i] == F16 && operation->test->half_is_storage ? F32 : types[i],
                                 flag_set);
    return refusal;
}

struct extent sweep_extent(const struct operation *operation, const struct settings *settings,
                           const struct device *device) {
    const struct sweep_family *family = NULL;
    if (!sweep_test_named(operation->test->name, &family))
        return (struct extent){0};
    const bool few = settings->inputs > 0 || device->simulated;
    const int bits = operation->scalars ? 64 : operand_bits(operation);
    const bool one_half =
        bits == 16 && operation->operand_count == 1 && operation->operands[0] == F16 && family->is_math;
    struct extent extent = {0};
    if (one_half || (bits <= 16 && !few && (settings->depth > QUICK || operation->operand_count == 1)) ||
        (bits <= 32 && settings->depth == EXHAUSTIVE && operation->lanes == 1))
        extent.enumerated = UINT64_C(1) << bits;
    /* After an enumeration the samples add no input, only unlike neighbours in a vector. */
    uint64_t usual = family->inputs[extent.enumerated ? QUICK : settings->depth];
    usual /= family->is_math && (operation->type != F32 ||
                                 (!vector_oracle_for(operation) && settings->depth != STANDARD))
                 ? 8
                 : 1;
    extent.sampled = settings->inputs ? settings->inputs : device->simulated ? SIMULATED_INPUTS : usual;
    return extent;
}

uint64_t search_extent(const struct operation *operation, const struct settings *settings,
                       const struct device *device) {
    if (!operation->test->is_math || (operand_bits(operation) <= 32 && operation->lanes == 1))
        return 0;
    if (settings->search != NO_INDEX)
        return (uint64_t)settings->search;
    if (settings->depth == QUICK || settings->inputs || device->simulated)
        return settings->depth == QUICK ? 0 : settings->inputs ? settings->inputs : SIMULATED_INPUTS;
    /* Only an inexact result has an error to follow, and the scalar oracles are ten times as slow. */
    const struct limits *limits = &operation->function->limit;
    const enum limit_kind kind = operation->type == F64 ? limits->f64.kind : limits->f32.kind;
    const bool worth_more = kind != LIMIT_EXACT && kind != LIMIT_ROUNDED && vector_oracle_for(operation);
    const uint64_t millions = settings->depth == STANDARD ? (worth_more ? 100 : 2) : (worth_more ? 2500 : 50);
    return millions * 1000000;
}
