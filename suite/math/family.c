/* The family math/: every function of the tables at every floating type that has it. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/sweep/catalog.h"
#include "suite/math/tables.h"

static void add_hard_inputs(struct sweep_test *test) {
    for (const struct hard_input *hard = hard_inputs; hard->test; hard++)
        if (strcmp(hard->test, test->name) == 0 && test->hard_count++ == 0)
            test->hard = hard;
}

static void define(struct sweep_family *family) {
    static const struct function *const tables[] = {arithmetic_functions, transcendental_functions,
                                                    rounding_functions,   common_functions,
                                                    geometric_functions,  reduced_functions};
    static const enum type types[] = {F32, F64, F16};
    for (size_t t = 0; t < COUNT_OF(types); t++)
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            for (const struct function *function = tables[i]; function->name; function++)
                if (types[t] == F32 || function->limit.f64.kind != LIMIT_ABSENT)
                    sweep_add(family, (struct sweep_test){.name = format("math/%s/%s", function->name,
                                                                         type_info[types[t]].name),
                                                          .function = function,
                                                          .type = types[t]});
    for (size_t i = 0; i < family->count; i++)
        add_hard_inputs(&family->tests[i]);
}

static struct sweep_family math = {
    .define = define,
    .is_math = true,
    .bearing = FLAG_ANY,
    .inputs = {[QUICK] = 1 << 18, [STANDARD] = 1 << 22, [EXHAUSTIVE] = 1 << 26},
    .quick_pack = 32,
    .deep_pack = 1,
    .cell_cost = 0.15,
};
REGISTER_SWEEP_FAMILY(math, 20)
