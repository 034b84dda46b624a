/* The family atomic/: its functions, and the orders and scopes that they are called with. */
#include "harness/opencl/features.h"
#include "suite/atomic/atomic.h"

#define HAS_ACQ_REL " __opencl_c_atomic_order_acq_rel"
#define HAS_SEQ_CST " __opencl_c_atomic_order_seq_cst"
#define HAS_DEVICE " __opencl_c_atomic_scope_device"

#define CALLED(words, order, scope, shared, features, more)                                                  \
    {                                                                                                        \
        words, .items = {64}, .defines = "#define " #order "\n#define SCOPE memory_scope_" #scope "\n" more, \
               .needs = (features), .parameter = (shared)                                                    \
    }

/* Every device with OpenCL C 3.0 has the first. Those from SEQUENTIAL on have one order for all work-groups.
 */
enum { SEQUENTIAL = 6 };
static const struct exact_variant forms[] = {
    CALLED("relaxed work_group", RELAXED, work_group, BY_GROUP, "", ""),
    CALLED("relaxed device", RELAXED, device, BY_LAUNCH, HAS_DEVICE, ""),
    CALLED("relaxed sub_group", RELAXED, sub_group, BY_FIRST_SUB_GROUP,
           "cl_khr_subgroups|__opencl_c_subgroups",
           "#define RANK (get_sub_group_id() ? UINT_MAX : get_sub_group_local_id())"),
    CALLED("acq_rel work_group", ACQ_REL, work_group, BY_GROUP, HAS_ACQ_REL, ""),
    CALLED("acq_rel unscoped", ACQ_REL, device, BY_LAUNCH, HAS_ACQ_REL HAS_DEVICE, "#define UNSCOPED"),
    CALLED("seq_cst work_group", SEQ_CST, work_group, BY_GROUP, HAS_SEQ_CST, ""),
    [SEQUENTIAL] = CALLED("implicit", SEQ_CST, device, BY_LAUNCH, HAS_SEQ_CST HAS_DEVICE, "#define IMPLICIT"),
    CALLED("seq_cst all_devices", SEQ_CST, all_svm_devices, BY_LAUNCH,
           HAS_SEQ_CST " __opencl_c_atomic_scope_all_devices", ""),
    CALLED("seq_cst device generic", SEQ_CST, device, BY_LAUNCH,
           HAS_SEQ_CST HAS_DEVICE " __opencl_c_generic_address_space", "#define IN_SPACE(space)"),
};
static const struct exact_variants every_form = {forms, COUNT_OF(forms), .quick = 1},
                                   sequential_forms = {forms + SEQUENTIAL, COUNT_OF(forms) - SEQUENTIAL,
                                                       .quick = 1},
                                   legacy_form = {&(const struct exact_variant){"", .items = {64},
                                                                                .parameter = BY_LAUNCH},
                                                  .count = 1, .quick = 1};

#define INTEGERS_32 (TYPE_BIT(I32) | TYPE_BIT(U32))
#define INTEGERS_64 (TYPE_BIT(I64) | TYPE_BIT(U64))
#define WIDE "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
#define FLOATING "cl_ext_float_atomics"

#define ATOMIC_ROW(kernel, of_types, features, in_forms, its_claim, its_steps)                               \
    .name = (kernel), .types = (of_types), .needs = (features), .variants = &(in_forms), .run = atomic_run,  \
    .data = &(const struct atomic_test) {                                                                    \
        its_steps, its_claim                                                                                 \
    }

static const struct atomic_step fetches[] = {
    {"atomic_fetch_add", .how = COMBINE_ADD}, {"atomic_fetch_sub", .how = COMBINE_SUB},
    {"atomic_fetch_min", .how = COMBINE_MIN}, {"atomic_fetch_max", .how = COMBINE_MAX},
    {"atomic_fetch_and", .how = COMBINE_AND}, {"atomic_fetch_or", .how = COMBINE_OR},
    {"atomic_fetch_xor", .how = COMBINE_XOR}, {0}};
static const struct atomic_step sums[] = {
    {"atomic_fetch_add", .how = COMBINE_ADD}, {"atomic_fetch_sub", .how = COMBINE_SUB}, {0}};
static const struct atomic_step extremes[] = {
    {"atomic_fetch_min", .how = COMBINE_MIN}, {"atomic_fetch_max", .how = COMBINE_MAX}, {0}};
static const struct atomic_step swaps[] = {{"atomic_exchange", .effect = EFFECT_EXCHANGE},
                                           {"atomic_store and atomic_load", .effect = EFFECT_STORE_LOAD},
                                           {0}};
static const struct atomic_step comparisons[] = {
    {"atomic_compare_exchange_strong", .effect = EFFECT_COMPARE_STRONG},
    {"atomic_compare_exchange_weak", .effect = EFFECT_COMPARE_WEAK},
    {0}};
static const struct atomic_step flags[] = {
    {"atomic_flag_test_and_set", .effect = EFFECT_TEST_AND_SET},
    {"atomic_flag_clear and atomic_flag_test_and_set", .effect = EFFECT_CLEAR_AND_SET},
    {0}};
static const struct atomic_step publication[] = {{"a read after atomic_exchange", .effect = EFFECT_PUBLISH},
                                                 {0}};

static const struct exact_test c11_tests[] = {
    {ATOMIC_ROW("fetch", INTEGERS_32, "", every_form, 0, fetches), .quick = TYPE_BIT(I32)},
    {ATOMIC_ROW("fetch", INTEGERS_64, WIDE, every_form, 0, fetches)},
    {ATOMIC_ROW("fetch_add", TYPE_BIT(F16) | TYPE_BIT(F32), FLOATING, every_form, FLOAT_ATOMIC_ADD, sums),
     .quick = TYPE_BIT(F32)},
    {ATOMIC_ROW("fetch_add", TYPE_BIT(F64), FLOATING " " WIDE, every_form, FLOAT_ATOMIC_ADD, sums)},
    {ATOMIC_ROW("fetch_min_max", TYPE_BIT(F16) | TYPE_BIT(F32), FLOATING, every_form, FLOAT_ATOMIC_MIN_MAX,
                extremes)},
    {ATOMIC_ROW("fetch_min_max", TYPE_BIT(F64), FLOATING " " WIDE, every_form, FLOAT_ATOMIC_MIN_MAX,
                extremes)},
    {ATOMIC_ROW("exchange", INTEGERS_32 | TYPE_BIT(F32), "", every_form, 0, swaps)},
    {ATOMIC_ROW("exchange", INTEGERS_64 | TYPE_BIT(F64), WIDE, every_form, 0, swaps)},
    {ATOMIC_ROW("exchange", TYPE_BIT(F16), FLOATING, every_form, FLOAT_ATOMIC_LOAD_STORE, swaps)},
    {ATOMIC_ROW("compare_exchange", INTEGERS_32 | TYPE_BIT(F32), "", every_form, 0, comparisons)},
    {ATOMIC_ROW("compare_exchange", INTEGERS_64 | TYPE_BIT(F64), WIDE, every_form, 0, comparisons)},
    {ATOMIC_ROW("flag", TYPE_BIT(U32), "", every_form, 0, flags)},
    {ATOMIC_ROW("publish", TYPE_BIT(U32), "", every_form, 0, publication)},
    {.name = "total_order", .types = TYPE_BIT(U32), .variants = &sequential_forms, .run = total_order_run},
};

static const struct atomic_step base[] = {{"add", .how = COMBINE_ADD},
                                          {"sub", .how = COMBINE_SUB},
                                          {"inc", EFFECT_COUNT, COMBINE_ADD},
                                          {"dec", EFFECT_COUNT, COMBINE_SUB},
                                          {"xchg", .effect = EFFECT_EXCHANGE},
                                          {"cmpxchg", .effect = EFFECT_COMPARE_STRONG},
                                          {0}};
static const struct atomic_step extended[] = {{"min", .how = COMBINE_MIN}, {"max", .how = COMBINE_MAX},
                                              {"and", .how = COMBINE_AND}, {"or", .how = COMBINE_OR},
                                              {"xor", .how = COMBINE_XOR}, {0}};
static const struct atomic_step float_swap[] = {{"xchg", .effect = EFFECT_EXCHANGE}, {0}};

static const struct exact_test legacy_tests[] = {
    {ATOMIC_ROW("legacy_base", INTEGERS_32, "", legacy_form, 0, base)},
    {ATOMIC_ROW("legacy_base", INTEGERS_64, "cl_khr_int64_base_atomics", legacy_form, 0, base),
     .quick = TYPE_BIT(I64)},
    {ATOMIC_ROW("legacy_extended", INTEGERS_32, "", legacy_form, 0, extended)},
    {ATOMIC_ROW("legacy_extended", INTEGERS_64, "cl_khr_int64_extended_atomics", legacy_form, 0, extended)},
    {ATOMIC_ROW("legacy_exchange", TYPE_BIT(F32), "", legacy_form, 0, float_swap)},
};

static void add_source(struct text *source, const struct exact_cell *first) {
    static const char *const claims[] = {"LOAD_STORE", "ADD", "MIN_MAX"};
    const uint32_t claimed = atomic_claims(first);
    text_add(source, "#define MOST_ITEMS %d\n#define SHARED %d\n", MOST_ATOMIC_ITEMS,
             first->variant->parameter == BY_LAUNCH);
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        text_add(source, "#define IF_GLOBAL_%s(steps) %s\n#define IF_LOCAL_%s(steps) %s\n", claims[i],
                 claimed >> i & 1 ? "steps" : "", claims[i],
                 claimed >> FLOAT_ATOMIC_LOCAL_SHIFT >> i & 1 ? "steps" : "");
}

/* Without any claim there is no atomic_half. */
static const char *refusal(const struct exact_cell *first) {
    return atomic_claims(first) ? NULL : "the device claims no atomic functions for this type";
}

static const struct exact_file c11_file = {.family = "atomic",
                                           .rank = 30,
                                           .path = "atomic/c11.cl",
                                           .common = "atomic/common.cl",
                                           .tests = c11_tests,
                                           .count = COUNT_OF(c11_tests),
                                           .typed = true,
                                           .c_version = 200,
                                           .add_source = add_source,
                                           .refusal = refusal};
REGISTER_EXACT_FILE(c11_file)

static const struct exact_file legacy_file = {.family = "atomic",
                                              .rank = 31,
                                              .path = "atomic/legacy.cl",
                                              .common = "atomic/common.cl",
                                              .tests = legacy_tests,
                                              .count = COUNT_OF(legacy_tests),
                                              .typed = true,
                                              .add_source = add_source};
REGISTER_EXACT_FILE(legacy_file)
