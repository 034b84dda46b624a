/* The family workgroup/: the work-group collective functions. */
#include "suite/collective/collective.h"

static const struct exact_variant sizes[] = {
    {"local=67", .items = {67}},    {"local=1", .items = {1}},           {"local=2", .items = {2}},
    {"local=12", .items = {12}},    {"local=64", .items = {64}},         {"local=max", .items = {0}},
    {"local=7x5", .items = {7, 5}}, {"local=2x3x4", .items = {2, 3, 4}},
};
static const struct exact_variants variants = {sizes, COUNT_OF(sizes), .quick = 1};

#define COLLECTIVES "__opencl_c_work_group_collective_functions"
#define ARITHMETIC "cl_khr_work_group_uniform_arithmetic"
#define TEAM_ROW(kernel, of_types, features, ...)                                                            \
    .name = (kernel), .types = (of_types), .needs = (features), .variants = &variants,                       \
    .run = collective_run, .data = &(const struct collective_test) {                                         \
        CALLS(__VA_ARGS__)                                                                                   \
    }

static const struct exact_test tests[] = {
    {TEAM_ROW("vote", TYPE_BIT(I32), COLLECTIVES,
              {"work_group_all", combined, .how = COMBINE_AND, .logical = true},
              {"work_group_any", combined, .how = COMBINE_OR, .logical = true}),
     .quick = TYPE_BIT(I32)},
    {TEAM_ROW("broadcast", CORE_TYPES, COLLECTIVES, {"work_group_broadcast", passed, .parameter = FROM_TURN},
              {"work_group_broadcast from the last", passed, .parameter = FROM_LAST})},
    {TEAM_ROW("reduce", CORE_TYPES, COLLECTIVES, REDUCTIONS("work_group_reduce_", EACH_BASIC, ))},
    {TEAM_ROW("scan", CORE_TYPES, COLLECTIVES, SCANS("work_group_", EACH_BASIC, )), .quick = TYPE_BIT(I32)},
    {TEAM_ROW("uniform_arithmetic", CORE_TYPES, ARITHMETIC, REDUCTIONS("work_group_reduce_", EACH_FURTHER, ),
              SCANS("work_group_", EACH_FURTHER, ))},
    {TEAM_ROW("uniform_logical", TYPE_BIT(I32), ARITHMETIC,
              REDUCTIONS("work_group_reduce_", EACH_BITWISE, .logical = true),
              SCANS("work_group_", EACH_BITWISE, .logical = true))},
};

static const struct exact_file work_group_file = {.family = "workgroup",
                                                  .rank = 20,
                                                  .path = "workgroup/functions.cl",
                                                  .common = "collective.cl",
                                                  .tests = tests,
                                                  .count = COUNT_OF(tests),
                                                  .typed = true,
                                                  .c_version = 200};
REGISTER_EXACT_FILE(work_group_file)
