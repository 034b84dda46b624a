/* Generated kernels on the host: the operations, the interpreter's guards, the generator and the shrinker. */
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/fuzz/generator.h"
#include "harness/fuzz/ingredient.h"
#include "harness/fuzz/interpret.h"
#include "harness/fuzz/job.h"
#include "harness/fuzz/print.h"
#include "harness/fuzz/reduce.h"
#include "tests/support/support.h"

#define OPEN .certainty = RESULT_OPEN
#define ROUNDED .certainty = RESULT_ROUNDED
#define UNSAFE (FLAG_UNSAFE_MATH | FLAG_NO_SIGNED_ZEROS)

/* From the specification's sections on operators, conversions and built-ins. */
static const struct {
    enum fuzz_op op;
    enum type from, to;
    int width;
    real operands[3], want;
    enum certainty certainty;
    unsigned flags, mode;
} results[] = {
    {DO_ADD, I32, I32, 1, {INT32_MAX, 1}, OPEN},
    {DO_ADD, U32, U32, 1, {UINT32_MAX, 2}, 1},
    {DO_ADD, I8, I8, 1, {127, 1}, -128}, /* as an int */
    {DO_ADD, I8, I8, 2, {127, 1}, OPEN},
    {DO_MULTIPLY, U16, U16, 1, {65535, 65535}, OPEN}, /* as an int */
    {DO_MULTIPLY, U16, U16, 2, {65535, 65535}, 1},
    {DO_DIVIDE, I32, I32, 1, {-7, 2}, -3},
    {DO_DIVIDE, U8, U8, 1, {1, 0}, OPEN},
    {DO_REMAINDER, I32, I32, 1, {-7, 2}, -1},
    {DO_REMAINDER, I64, I64, 1, {INT64_MIN, -1}, OPEN},
    {DO_NEGATE, I32, I32, 1, {INT32_MIN}, OPEN},
    {DO_LEFT, U8, U8, 1, {1, 9}, 0},
    {DO_LEFT, U8, U8, 2, {1, 9}, 2},
    {DO_RIGHT, I32, I32, 1, {-8, 33}, -4},
    {DO_ROTATE, I8, I8, 1, {-127, -1}, -64},
    {DO_MUL_HI, U64, U64, 1, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
    {DO_MAD_SAT, U64, U64, 1, {UINT64_MAX, UINT64_MAX, 0}, UINT64_MAX},
    {DO_MAD_SAT, I64, I64, 1, {1, -1, 0}, -1},
    {DO_HADD, I32, I32, 1, {-1, -2}, -2},
    {DO_MUL24, I32, I32, 1, {1 << 23, 1}, OPEN},
    {DO_CLAMP, I32, I32, 1, {0, 2, 1}, OPEN},
    {DO_CLZ, I16, I16, 1, {0}, 16},
    {DO_ABS_DIFF, I8, U8, 1, {-128, 127}, 255},
    {DO_LESS, U32, I32, 1, {1, UINT32_MAX}, 1},
    {DO_LESS, F32, I32, 4, {1, 2}, -1},
    {DO_UNEQUAL, F32, I32, 1, {NAN, NAN}, 1},
    {DO_SELECT, I32, I32, 1, {5, 6, 1}, 6},
    {DO_SELECT, I32, I32, 2, {5, 6, 1}, 5},
    {DO_FADD, F32, F32, 1, {0x1p24, 1}, 0x1p24, ROUNDED},
    {DO_FADD, F64, F64, 1, {1, 0x1.0000000000001p-53}, 0x1.0000000000001p0, ROUNDED}, /* 1 if rounded twice */
    {DO_FADD, F16, F16, 1, {2050, 1}, 2052, ROUNDED},
    {DO_FSUBTRACT, F32, F32, 1, {1, 1}, 0},
    {DO_FMA, F32, F32, 1, {0x1.000002p0, 0x1.000002p0, -0x1.000004p0}, 0x1p-46},
    {DO_FMULTIPLY, F32, F32, 1, {0x1p-126, 0x1.fffffep-1}, OPEN}, /* tiny before rounding */
    {DO_FMULTIPLY, F32, F32, 1, {0, 8}, 0},
    {DO_FMULTIPLY, F32, F32, 1, {0, 8}, OPEN, UNSAFE}, /* in a loop, 8 * 8 * ... may come first */
    {DO_FMA, F32, F32, 1, {-8, 0, 0}, OPEN, UNSAFE},
    {DO_FMULTIPLY, F32, F32, 1, {3, 8}, 24, .flags = UNSAFE},
    {DO_FDIVIDE, F32, F32, 1, {1, 2}, OPEN},
    {DO_FDIVIDE, F32, F32, 1, {1, 3}, 0x1.555556p-2, ROUNDED, FLAG_ROUNDED_DIVIDE_SQRT},
    {DO_SQRT, F64, F64, 1, {2}, 0x1.6a09e667f3bcdp0, ROUNDED},
    {DO_SQRT, F64, F64, 1, {4}, OPEN, UNSAFE},
    {DO_FMIN, F32, F32, 1, {0, -0.0}, OPEN},
    {DO_FMAX, F32, F32, 1, {NAN, -1}, -1},
    {DO_COPYSIGN, F32, F32, 1, {1, NAN}, OPEN},
    {DO_SIGNBIT, F32, I32, 1, {-0.0}, 1},
    {DO_SIGNBIT, F32, I32, 1, {-0.0}, OPEN, FLAG_NO_SIGNED_ZEROS},
    {DO_RINT, F32, F32, 1, {-0.5}, -0.0},
    {DO_AS, F32, U32, 1, {NAN}, OPEN},
    {DO_CAST, F32, I32, 1, {0x1p31}, OPEN},
    {DO_CAST, F32, U8, 1, {-0.75}, 0},
    {DO_CAST, I32, U8, 1, {-1}, 255},
    {DO_CONVERT, F32, I32, 1, {NAN}, 0, .mode = MODE_SATURATES},
    {DO_CONVERT, I32, U8, 1, {-1}, 0, .mode = MODE_SATURATES},
    {DO_CONVERT, F32, I32, 1, {2.5}, 2, .mode = TO_NEAREST + 1},
    {DO_CONVERT, U32, F32, 1, {0x1000001}, 0x1000002, ROUNDED, .mode = UPWARD + 1},
};

TEST_EACH(an_operation_gives_what_the_specification_fixes_and_no_more, COUNT_OF(results)) {
    const struct part part = {PART_OPERATION, results[_i].op, .type = {results[_i].to, results[_i].width},
                              .value = results[_i].mode};
    struct operand_values operands;
    struct fuzz_value got;
    for (int k = 0; k < 3; k++) {
        operands.types[k] = (struct fuzz_type){results[_i].from, results[_i].width};
        for (int l = 0; l < MOST_LANES; l++)
            operands.values[k].lanes[l] = bits_of(results[_i].from, results[_i].operands[k]);
    }
    ck_assert_int_eq(operation_apply(&part, &operands, results[_i].flags, &got), results[_i].certainty);
    if (results[_i].certainty != RESULT_OPEN)
        ck_assert_uint_eq(got.lanes[0], bits_of(results[_i].to, results[_i].want));
}
END_TEST

/* Two groups of four, and a local word for each work-item. */
static struct fuzz_kernel *empty_kernel(void) {
    struct fuzz_kernel *kernel = allocate(1, sizeof *kernel);
    kernel->dimensions = kernel->function_count = 1;
    memcpy(kernel->local, (int[]){4, 1, 1}, sizeof kernel->local);
    memcpy(kernel->groups, (int[]){2, 1, 1}, sizeof kernel->groups);
    kernel->functions[0].body = add_block(kernel, 0);
    add_variable(kernel, (struct variable){IN_LOCAL, .type = UINT_TYPE, .length = PER_ITEM});
    return kernel;
}

static int put(struct fuzz_kernel *kernel, int statement) {
    append_child(kernel, kernel->functions[0].body, statement);
    return statement;
}

static int barrier(struct fuzz_kernel *kernel, int fences) {
    return add_part(kernel, (struct part){PART_BARRIER, fences}, 0);
}

static int box_at(struct fuzz_kernel *kernel, enum fuzz_op op, int number) {
    return add_place(kernel, 0, add_with_number(kernel, op, add_position(kernel, AT_ITEM), number));
}

static int store_id(struct fuzz_kernel *kernel) {
    return put(kernel, add_assignment(kernel, box_at(kernel, DO_ADD, 0), add_position(kernel, AT_ID)));
}

/* Frees the kernel, once it has been mended. */
static void assert_offends(struct fuzz_kernel *kernel, int part) {
    struct interpretation *found = interpret(kernel, 0);
    ck_assert(!found->defined && found->offends[part]);
    interpretation_free(found);
    make_defined(kernel);
    found = interpret(kernel, 0);
    ck_assert(found->defined);
    interpretation_free(found);
    free(kernel);
}

TEST_EACH(only_a_barrier_with_the_right_fence_lets_work_items_swap, 3) {
    struct fuzz_kernel *kernel = empty_kernel();
    store_id(kernel);
    put(kernel, _i ? barrier(kernel, _i) : 0);
    const int load = box_at(kernel, DO_XOR, 1);
    put(kernel, add_observation(kernel, load));
    if (_i != FENCE_LOCAL) {
        assert_offends(kernel, load);
        return;
    }
    struct interpretation *found = interpret(kernel, 0);
    ck_assert(found->defined);
    for (uint32_t id = 0; id < 8; id++)
        ck_assert_uint_eq(load_bits(U32, found->outputs[1].values, id), id ^ 1);
    interpretation_free(found);
    free(kernel);
}
END_TEST

TEST(the_interpreter_finds_what_is_undefined) {
    struct fuzz_kernel *kernel = empty_kernel();
    int part = box_at(kernel, DO_ADD, 0); /* never set */
    put(kernel, add_observation(kernel, part));
    assert_offends(kernel, part);

    kernel = empty_kernel();
    part = box_at(kernel, DO_ADD, 1); /* past the end */
    put(kernel, add_assignment(kernel, part, add_position(kernel, AT_ID)));
    assert_offends(kernel, kernel->parts[part].first);

    kernel = empty_kernel();
    part = barrier(kernel, FENCE_LOCAL); /* not for all */
    put(kernel, add_if(kernel, add_position(kernel, AT_ITEM), part));
    assert_offends(kernel, part);

    kernel = empty_kernel(); /* a race between groups */
    const int output =
        add_variable(kernel, (struct variable){IN_OUTPUT, .type = UINT_TYPE, .length = PER_ITEM});
    part = put(kernel, add_assignment(kernel, add_place(kernel, output, add_position(kernel, AT_ITEM)),
                                      add_position(kernel, AT_ID)));
    assert_offends(kernel, part);

    kernel = empty_kernel(); /* endless */
    const int counter = add_variable(kernel, (struct variable){.role = ROLE_COUNTER, .type = INT_TYPE});
    part = put(kernel,
               add_loop(kernel, counter, add_literal(kernel, INT_TYPE, 0), add_literal(kernel, INT_TYPE, 1),
                        add_literal(kernel, INT_TYPE, 0), add_block(kernel, 0)));
    assert_offends(kernel, part);

    kernel = empty_kernel(); /* atomics whose order matters */
    store_id(kernel);
    put(kernel, barrier(kernel, FENCE_LOCAL));
    for (enum atomic op = ATOMIC_ADD; op <= ATOMIC_XOR; op += ATOMIC_XOR)
        part = put(kernel, append_child(kernel,
                                        add_part(kernel, (struct part){PART_ATOMIC, op, .type = UINT_TYPE},
                                                 box_at(kernel, DO_AND, 0)),
                                        add_position(kernel, AT_ID)));
    assert_offends(kernel, part);
}
END_TEST

TEST_EACH(an_inexact_product_is_fixed_only_without_contraction, 4) {
    static const unsigned flags[] = {FLAG_CONTRACT_OFF, 0, FLAG_CONTRACT_OFF | FLAG_MAD_ENABLE,
                                     FLAG_CONTRACT_OFF | UNSAFE | FLAG_MAD_ENABLE};
    struct fuzz_kernel *kernel = empty_kernel();
    const struct fuzz_type type = {F32, 1};
    const int product =
        add_binary(kernel, DO_FMULTIPLY, add_literal(kernel, type, 4097), add_literal(kernel, type, 4097));
    put(kernel, add_observation(kernel, product));
    kernel->flags = flags[_i];
    struct interpretation *found = interpret(kernel, 0);
    ck_assert_int_eq(found->defined, _i == 0);
    ck_assert(_i || *(float *)found->outputs[1].values == 16785408); /* 16785409, to even */
    interpretation_free(found);
    free(kernel);
}
END_TEST

TEST(a_seed_gives_the_same_kernels_and_they_cover_the_language) {
    bool operations[DO_COUNT] = {[DO_NONE] = true}, kinds[PART_OPERATION + 1] = {[PART_NOTHING] = true},
         types[TYPE_COUNT][MOST_LANES + 1] = {0};
    for (uint64_t number = 0; number < 400; number++) {
        struct fuzz_kernel *kernel = kernel_generate(1, number, FLAG_CONTRACT_OFF);
        struct census *census = census_of(kernel);
        for (int i = 0; i < census->count; i++) {
            const struct part *part = &kernel->parts[census->order[i]];
            operations[part->kind == PART_OPERATION ? part->op : DO_NONE] = true;
            kinds[part->kind] = types[part->type.scalar][part->type.width] = true;
        }
        for (uint64_t seed = 1; seed <= 2 && number < KINDS_IN_TURN; seed++) {
            struct fuzz_kernel *again = kernel_generate(seed, number, FLAG_CONTRACT_OFF);
            ck_assert_int_eq(kernel_hash(again) == kernel_hash(kernel), seed == 1);
            free(again);
        }
        free(census);
        free(kernel);
    }
    for (enum fuzz_op op = 0; op < DO_COUNT; op++)
        ck_assert_msg(operations[op], "no kernel has %s", fuzz_operations[op].name);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        ck_assert_msg(kinds[kind], "no kernel has a part of kind %zu", kind);
    ck_assert(types[F16][1] && types[F16][4]); /* it has few kernels */
    for (enum type type = F32; type < TYPE_COUNT; type++)
        ck_assert(types[type][1] && types[type][2] && types[type][3] && types[type][4] && types[type][8] &&
                  types[type][16]);
}
END_TEST

static bool has_barrier_in_loop(struct kernel_reduction *reduction, const struct fuzz_kernel *candidate) {
    struct interpretation *found = interpret(candidate, 0);
    struct census *census = census_of(candidate);
    bool has = false;
    ck_assert(found->defined);
    for (const int *part = census->order; part < census->order + census->count; part++)
        has |= candidate->parts[*part].kind == PART_BARRIER && found->reached[*part] &&
               enclosing(candidate, census, *part, PART_LOOP);
    ++*(int *)reduction->context;
    interpretation_free(found);
    free(census);
    return has;
}

TEST(shrinking_keeps_kernels_defined_and_leaves_what_the_failure_needs) {
    int shrunk = 0;
    for (uint64_t number = 1; shrunk < 6; number += KINDS_IN_TURN) {
        int trials = 0;
        struct kernel_reduction reduction = {kernel_generate(1, number, 0), record_blank(),
                                             has_barrier_in_loop, &trials};
        if (has_barrier_in_loop(&reduction, reduction.kernel)) {
            ck_assert(kernel_reduce(&reduction, 60));
            char *text = kernel_text(reduction.kernel, ""), *ingredient = chief_ingredient(reduction.kernel);
            struct strings lines = strings_split(text, "\n");
            ck_assert_msg(lines.count <= 14 && trials < 100, "%d trials leave %s", trials, text);
            ck_assert_str_eq(ingredient, "a barrier in a loop");
            ck_assert(remove_ingredient(reduction.kernel, ingredient) &&
                      !has_barrier_in_loop(&reduction, reduction.kernel));
            strings_free(&lines);
            free(ingredient);
            free(text);
            shrunk++;
        }
        free(reduction.kernel);
    }
}
END_TEST
