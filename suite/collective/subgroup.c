/* The family subgroup/: the sub-group functions of OpenCL C and of its extensions. */
#include "harness/opencl/features.h"
#include "suite/collective/collective.h"

#define REQUIRING(size)                                                                                      \
    .defines = "#define ATTRIBUTES __attribute__((intel_reqd_sub_group_size(" #size ")))",                   \
    .needs = "cl_intel_required_subgroup_size", .parameter = (size)

/* 67 leaves the last sub-group short at any usual size. */
static const struct exact_variant sizes[] = {
    {"local=67", .items = {67}},
    {"local=12 sub=8", .items = {12}, REQUIRING(8)},
    {"local=16 sub=8", .items = {16}, REQUIRING(8)},
    {"local=1", .items = {1}},
    {"local=12", .items = {12}},
    {"local=128", .items = {128}},
    {"local=max", .items = {0}},
    {"local=4x3x2", .items = {4, 3, 2}},
    {"local=80 sub=32", .items = {80}, REQUIRING(32)},
};
static const struct exact_variants variants = {sizes, COUNT_OF(sizes), .quick = 2};

#define SUB_GROUPS "cl_khr_subgroups|__opencl_c_subgroups"
#define EXTENSION(name) SUB_GROUPS " cl_khr_subgroup_" name
#define SMALL_TYPES (EVERY_TYPE & ~CORE_TYPES)
#define VECTORS (ALL_WIDTHS & ~WIDTH(1))

#define TEAM_ROW(kernel, of_types, features, ...)                                                            \
    .name = (kernel), .types = (of_types), .needs = (features), .variants = &variants,                       \
    .run = collective_run, .data = &(const struct collective_test) {                                         \
        .of_sub_groups = true, __VA_ARGS__                                                                   \
    }

#define BROADCASTS                                                                                           \
    CALLS({"sub_group_broadcast", passed, .parameter = FROM_TURN},                                           \
          {"sub_group_broadcast from the last", passed, .parameter = FROM_LAST})
#define REDUCES CALLS(REDUCTIONS("sub_group_reduce_", EACH_BASIC, ))
#define SHUFFLES(front)                                                                                      \
    {front "sub_group_shuffle", passed, .parameter = FROM_PICK}, {                                           \
        front "sub_group_shuffle_xor", passed, .parameter = FROM_XOR                                         \
    }
#define VOTES(front)                                                                                         \
    {front "all", combined, .how = COMBINE_AND, .logical = true}, {                                          \
        front "any", combined, .how = COMBINE_OR, .logical = true                                            \
    }
#define MASK(name, mask)                                                                                     \
    {name ".x", mask_word, .parameter = 4 * (mask)}, {name ".y", mask_word, .parameter = 4 * (mask) + 1},    \
        {name ".z", mask_word, .parameter = 4 * (mask) + 2}, {                                               \
        name ".w", mask_word, .parameter = 4 * (mask) + 3                                                    \
    }
#define NON_UNIFORM "sub_group_non_uniform_"
#define CLUSTERED "sub_group_clustered_reduce_"

/* A kernel cannot have the name of a built-in, such as shuffle. */
static const struct exact_test tests[] = {
    {TEAM_ROW("ids", TYPE_BIT(U32), SUB_GROUPS, .judges_places = true,
              CALLS({"a copy", passed, .parameter = FROM_SELF})),
     .quick = TYPE_BIT(U32)},
    {TEAM_ROW("vote", TYPE_BIT(I32), SUB_GROUPS, CALLS(VOTES("sub_group_")))},
    {TEAM_ROW("broadcast", CORE_TYPES, SUB_GROUPS, BROADCASTS)},
    {TEAM_ROW("broadcast", SMALL_TYPES, EXTENSION("extended_types"), BROADCASTS)},
    {TEAM_ROW("broadcast", EVERY_TYPE, EXTENSION("extended_types"), BROADCASTS), .widths = VECTORS},
    {TEAM_ROW("reduce", CORE_TYPES, SUB_GROUPS, REDUCES), .quick = TYPE_BIT(U32)},
    {TEAM_ROW("reduce", SMALL_TYPES, EXTENSION("extended_types"), REDUCES)},
    {TEAM_ROW("scan", CORE_TYPES, SUB_GROUPS, CALLS(SCANS("sub_group_", EACH_BASIC, )))},
    {TEAM_ROW("scan", SMALL_TYPES, EXTENSION("extended_types"), CALLS(SCANS("sub_group_", EACH_BASIC, )))},
    {TEAM_ROW("branch", TYPE_BIT(U32), SUB_GROUPS,
              CALLS({"a call in a branch of whole sub-groups", .answer = by_branch}))},
    {TEAM_ROW("local_exchange", TYPE_BIT(U32), SUB_GROUPS,
              CALLS({"a read after sub_group_barrier", passed, .parameter = FROM_MIRROR}))},

    {TEAM_ROW("shuffle", EVERY_TYPE, EXTENSION("shuffle"), CALLS(SHUFFLES(""))), .kernel = "shuffles",
     .quick = TYPE_BIT(U32)},
    {TEAM_ROW("shuffle_divergent", TYPE_BIT(U32), EXTENSION("shuffle"), .divergent = true,
              CALLS(SHUFFLES("")))},
    {TEAM_ROW("shuffle_relative", EVERY_TYPE, EXTENSION("shuffle_relative"),
              CALLS({"sub_group_shuffle_up", passed, .parameter = FROM_BELOW},
                    {"sub_group_shuffle_down", passed, .parameter = FROM_ABOVE}))},
    {TEAM_ROW("intel_shuffle", CORE_TYPES, SUB_GROUPS " cl_intel_subgroups",
              CALLS(SHUFFLES("intel_"),
                    {"intel_sub_group_shuffle_up", passed, .parameter = FROM_BELOW_OR_PREVIOUS},
                    {"intel_sub_group_shuffle_down", passed, .parameter = FROM_ABOVE_OR_NEXT}))},
    {TEAM_ROW("rotate", EVERY_TYPE, EXTENSION("rotate"),
              CALLS({"sub_group_rotate", passed, .parameter = FROM_ROTATION},
                    {"sub_group_clustered_rotate", passed, .parameter = FROM_ROTATION, .cluster = 4})),
     .kernel = "rotation"},

    {TEAM_ROW("clustered_reduce", EVERY_TYPE, EXTENSION("clustered_reduce"), .divergent = true,
              CALLS(REDUCTIONS(CLUSTERED, EACH_BASIC | EACH_FURTHER, .cluster = 2),
                    REDUCTIONS(CLUSTERED, EACH_BASIC | EACH_FURTHER, .cluster = 8)))},
    {TEAM_ROW("clustered_logical", TYPE_BIT(I32), EXTENSION("clustered_reduce"), .divergent = true,
              CALLS(REDUCTIONS(CLUSTERED, EACH_BITWISE, .cluster = 2, .logical = true)))},
    {TEAM_ROW("non_uniform_reduce", EVERY_TYPE, EXTENSION("non_uniform_arithmetic"), .divergent = true,
              CALLS(REDUCTIONS(NON_UNIFORM "reduce_", EACH_BASIC | EACH_FURTHER, )))},
    {TEAM_ROW("non_uniform_scan", EVERY_TYPE, EXTENSION("non_uniform_arithmetic"), .divergent = true,
              CALLS(SCANS(NON_UNIFORM, EACH_BASIC | EACH_FURTHER, )))},
    {TEAM_ROW("non_uniform_logical", TYPE_BIT(I32), EXTENSION("non_uniform_arithmetic"), .divergent = true,
              CALLS(REDUCTIONS(NON_UNIFORM "reduce_", EACH_BITWISE, .logical = true),
                    SCANS(NON_UNIFORM, EACH_BITWISE, .logical = true)))},
    {TEAM_ROW("non_uniform_vote", EVERY_TYPE, EXTENSION("non_uniform_vote"), .divergent = true,
              CALLS({"sub_group_elect", .answer = elected}, VOTES(NON_UNIFORM),
                    {NON_UNIFORM "all_equal", .answer = all_equal}))},

    {TEAM_ROW("non_uniform_broadcast", EVERY_TYPE, EXTENSION("ballot"), .divergent = true,
              CALLS({NON_UNIFORM "broadcast", passed, .parameter = FROM_TURN})),
     .widths = ALL_WIDTHS},
    {TEAM_ROW("broadcast_first", EVERY_TYPE, EXTENSION("ballot"), .divergent = true,
              CALLS({"sub_group_broadcast_first", passed, .parameter = FROM_FIRST_ACTIVE}))},
    {TEAM_ROW("ballot", TYPE_BIT(U32), EXTENSION("ballot"), .ballots = true,
              CALLS(MASK("sub_group_ballot", MASK_BALLOT)))},
    {TEAM_ROW("ballot_divergent", TYPE_BIT(U32), EXTENSION("ballot"), .ballots = true, .divergent = true,
              CALLS(MASK("sub_group_ballot", MASK_BALLOT)))},
    {TEAM_ROW("ballot_bits", TYPE_BIT(U32), EXTENSION("ballot"), .ballots = true,
              CALLS({"sub_group_inverse_ballot", of_ballot, .parameter = BIT_OWN},
                    {"sub_group_ballot_bit_extract", of_ballot, .parameter = BIT_PICKED},
                    {"sub_group_ballot_bit_count", of_ballot, .parameter = BITS_ALL},
                    {"sub_group_ballot_inclusive_scan", of_ballot, .parameter = BITS_INCLUSIVE},
                    {"sub_group_ballot_exclusive_scan", of_ballot, .parameter = BITS_EXCLUSIVE},
                    {"sub_group_ballot_find_lsb", of_ballot, .parameter = BIT_LOWEST},
                    {"sub_group_ballot_find_msb", of_ballot, .parameter = BIT_HIGHEST}))},
    {TEAM_ROW("ballot_masks", TYPE_BIT(U32), EXTENSION("ballot"), .ballots = true,
              CALLS(MASK("get_sub_group_eq_mask", MASK_EQ), MASK("get_sub_group_ge_mask", MASK_GE),
                    MASK("get_sub_group_gt_mask", MASK_GT), MASK("get_sub_group_le_mask", MASK_LE),
                    MASK("get_sub_group_lt_mask", MASK_LT)))},
};

static void add_source(struct text *source, const struct exact_cell *first) {
    (void)first;
    text_add(source, "#define LOCAL_SLOTS %d\n", LOCAL_SLOTS);
}

static const char *refusal(const struct exact_cell *first) {
    const size_t required = (size_t)first->variant->parameter;
    return required && !ocl_has_sub_group_size(first->task->ocl, required)
               ? "the device has no sub-groups of this size"
               : NULL;
}

static const struct exact_file sub_group_file = {.family = "subgroup",
                                                 .rank = 10,
                                                 .path = "subgroup/functions.cl",
                                                 .common = "collective.cl",
                                                 .tests = tests,
                                                 .count = COUNT_OF(tests),
                                                 .typed = true,
                                                 .c_version = 200,
                                                 .add_source = add_source,
                                                 .refusal = refusal};
REGISTER_EXACT_FILE(sub_group_file)
