/* The host's side of the sub-group and work-group tests: answers, operands, and the rules for sub-groups. */
#include <math.h>

#include "suite/collective/collective.h"
#include "tests/support/support.h"

/* The values of the specification's example of a scan. */
static const uint64_t example[8] = {3, 1, 7, 0, 4, 1, 6, 3};

static const struct {
    struct team_call call;
    uint32_t active; /* 0 for all */
    uint32_t want[8];
} worked[] = {
    {{"", combined, .reach = REACH_INCLUSIVE}, 0, {3, 4, 11, 11, 15, 16, 22, 25}},
    {{"", combined, .reach = REACH_EXCLUSIVE}, 0, {0, 3, 4, 11, 11, 15, 16, 22}},
    {{"", combined, .how = COMBINE_MIN, .reach = REACH_EXCLUSIVE}, 0, {INT32_MAX, 3, 1, 1, 0, 0, 0, 0}},
    {{"", combined, .how = COMBINE_MAX, .cluster = 2}, 0, {3, 3, 7, 7, 4, 4, 6, 6}},
    {{"", combined, .how = COMBINE_MUL}, 0x15, {84, 0, 84, 0, 84}},
    {{"", combined, .how = COMBINE_XOR, .reach = REACH_INCLUSIVE, .logical = true},
     0,
     {1, 0, 1, 1, 0, 1, 0, 1}},
    {{"", passed, FROM_LAST}, 0, {3, 3, 3, 3, 3, 3, 3, 3}},
    {{"", passed, FROM_FIRST_ACTIVE}, 0x0c, {0, 0, 7, 7}},
    {{"", passed, FROM_XOR}, 0, {7, 0, 3, 1, 6, 3, 4, 1}},
    {{"", passed, FROM_BELOW}, 0, {3, 1, 3, 1, 7, 0, 4, 1}},
    {{"", passed, FROM_ABOVE}, 0, {7, 0, 4, 1, 6, 3, 6, 3}},
    {{"", passed, FROM_ROTATION, .cluster = 4}, 0, {1, 7, 0, 3, 1, 6, 3, 4}},
    {{"", elected}, 0x0c, {0, 0, 1, 0}},
    {{"", mask_word, 4 * MASK_BALLOT}, 0x0f, {7, 7, 7, 7}},
    {{"", mask_word, 4 * MASK_GT}, 0, {0xfe, 0xfc, 0xf8, 0xf0, 0xe0, 0xc0, 0x80, 0}},
    {{"", of_ballot, BITS_EXCLUSIVE}, 0, {0, 1, 2, 2, 2, 2, 2, 2}},
};

/* Every pick is 2, `turn` is 1 unless it names the active lanes, and the predicates are the values. */
TEST_EACH(answers_match_worked_examples, COUNT_OF(worked)) {
    static const uint32_t members[8] = {7, 6, 5, 4, 3, 2, 1, 0};
    uint64_t operands[OPERAND_PLANES * 8];
    struct item_pick picks[8];
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        operands[i] = example[7 - i % 8];
        picks[i % 8] = (struct item_pick){2, operands[i]};
    }
    const uint32_t active = worked[_i].active;
    for (uint32_t lane = 0; lane < 8; lane++) {
        const struct team_view view = {
            I32, {0, lane, 8, 8}, active ? active : 1, active, members, picks, operands, 8};
        if (lane_is_active(&view, lane))
            ck_assert_uint_eq(worked[_i].call.answer(&view, &worked[_i].call), worked[_i].want[lane]);
    }
}

/* Lane 0 is the only one, and `turn` lacks its bit. */
TEST(a_short_sub_group_has_a_bit_to_find) {
    const struct team_view view = {
        U32, {0, 0, 1, 16}, .turn = 6, .members = &(uint32_t){0}, .picks = &(struct item_pick){0}};
    ck_assert_uint_eq(of_ballot(&view, &(struct team_call){.parameter = BIT_LOWEST}), 0);
}

TEST_EACH(no_order_of_the_operands_rounds_or_overflows, TYPE_COUNT) {
    const struct type_info *info = &type_info[_i];
    const real room = info->is_float ? power_of_two(info->precision) : info->highest;
    struct random random = random_at(1, _i);
    uint64_t terms[4096], factors[4096];
    for (size_t count = 1; count <= 4096 && (info->is_float || info->is_signed); count *= 4) {
        draw_operands(COMBINE_ADD, _i, &random, terms, count);
        draw_operands(COMBINE_MUL, _i, &random, factors, count);
        real sum = 0, product = 1;
        for (size_t i = 0; i < count; i++) {
            sum += fabsl(value_of(_i, terms[i]));
            product *= fabsl(value_of(_i, factors[i]));
        }
        ck_assert(sum > 0 && sum <= room && product > 1 && product <= room);
    }
}

enum { SUB_GROUP, LANE, SIZE, MOST, COUNT, NOTHING };

/* Each changes one field in some of 12 work-items, which are in sub-groups of 8 and 4. */
static const struct {
    int field, first, end;
    uint32_t value, required;
    const char *function; /* that is blamed */
} changes[] = {
    {NOTHING, .required = 8},
    {NOTHING, .required = 4, .function = "get_sub_group_size"},
    {SIZE, 8, 12, 8, .function = "get_sub_group_size"},
    {COUNT, 0, 12, 1, .function = "get_num_sub_groups"},
    {LANE, 3, 4, 2, .function = "get_sub_group_local_id"},
    {LANE, 11, 12, 4, .function = "get_sub_group_local_id"},
    {SUB_GROUP, 8, 12, 2, .function = "get_sub_group_id"},
    {SUB_GROUP, 8, 12, 99, .function = "get_sub_group_id"},
    {MOST, 8, 12, 4, .function = "get_max_sub_group_size"},
    {MOST, 0, 12, 4, .function = "get_max_sub_group_size"},
    {MOST, 0, 12, 16},
};

static const char *blamed(const struct place *places, uint32_t required, uint32_t *members) {
    uint32_t starts[12];
    struct place_fault fault = find_teams(places, 12, members, starts);
    if (!fault.field)
        fault = judge_places(places, 12, places[0], required);
    return fault.field ? function_of_field(places, fault.field) : NULL;
}

TEST_EACH(a_wrong_place_is_blamed_on_its_function, COUNT_OF(changes)) {
    struct place places[12];
    for (int i = 0; i < 12; i++) {
        uint32_t fields[NOTHING] = {i / 8, i % 8, i < 8 ? 8 : 4, 8, 2};
        if (i >= changes[_i].first && i < changes[_i].end)
            fields[changes[_i].field] = changes[_i].value;
        places[i] =
            (struct place){fields[SUB_GROUP], fields[LANE], fields[SIZE], fields[MOST], fields[COUNT], 2};
    }
    ck_assert_pstr_eq(blamed(places, changes[_i].required, (uint32_t[12]){0}), changes[_i].function);
}

TEST(sub_groups_need_not_be_runs_of_work_items) {
    struct place places[12];
    uint32_t members[12];
    for (uint32_t i = 0; i < 12; i++)
        places[i] = (struct place){i % 3, 3 - i / 3, 4, 4, 3, 3};
    ck_assert_ptr_null(blamed(places, 4, members));
    ck_assert_mem_eq(members, ((uint32_t[]){9, 6, 3, 0, 10, 7, 4, 1, 11, 8, 5, 2}), sizeof members);
}

TEST(only_the_last_sub_group_may_be_short) {
    struct place places[12];
    for (uint32_t i = 0; i < 12; i++)
        places[i] = (struct place){i >= 4, i < 4 ? i : i - 4, i < 4 ? 4 : 8, 8, 2, 2};
    ck_assert_pstr_eq(blamed(places, 0, (uint32_t[12]){0}), "get_sub_group_size");
}
