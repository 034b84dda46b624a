/* Which exact tests a device gets, and which it skips. */
#include "harness/plan/family.h"
#include "tests/support/support.h"

/* Why the first cell of the test is skipped; "" if it runs, and NULL if it has no cell. */
static const char *first_cell(struct device device, enum depth depth, const char *pattern, const char *test) {
    static char reason[200];
    struct request request = request_default();
    request.settings.depth = depth;
    strings_add(&request.patterns, pattern);
    struct plan plan = {0};
    device.platform = "Acme";
    device.has_int64 = device.floats[F32].present = true;
    families_plan(&request, &device, &plan);
    const char *found = NULL;
    for (size_t j = 0; j < plan.job_count; j++) {
        for (const struct cell *cell = plan.jobs[j]->cells;
             !found && cell < plan.jobs[j]->cells + plan.jobs[j]->cell_count; cell++) {
            snprintf(reason, sizeof reason, "%s", cell->skip ? cell->skip : "");
            found = strcmp(cell->test, test) == 0 ? reason : NULL;
        }
    }
    plan_free(&plan);
    request_free(&request);
    return found;
}

static const struct {
    int c_version;
    const char *extensions, *test, *skip;
} claims[] = {
    {300, "", "atomic/fetch/i32", ""},
    {120, "", "atomic/fetch/i32", "the device has no OpenCL C 2.0 or later"},
    {300, "cl_khr_int64_base_atomics", "atomic/fetch/i64", "the device has no cl_khr_int64_extended_atomics"},
    {200, "", "workgroup/scan/i32", ""},
    {300, "", "workgroup/scan/i32", "the device has no __opencl_c_work_group_collective_functions"},
    {200, "", "subgroup/scan/i32", "the device has no cl_khr_subgroups"},
    {300, "__opencl_c_subgroups", "subgroup/scan/i32", ""},
    {300, "cl_khr_subgroups", "subgroup/scan/i8", "the device has no cl_khr_subgroup_extended_types"},
};

TEST_EACH(a_device_skips_what_it_does_not_claim, COUNT_OF(claims)) {
    const struct device device = {.c_version = claims[_i].c_version, .extensions = claims[_i].extensions};
    ck_assert_pstr_eq(first_cell(device, QUICK, claims[_i].test, claims[_i].test), claims[_i].skip);
}

TEST(quick_depth_leaves_its_sample_only_for_a_test_that_is_named) {
    const struct device device = {.c_version = 300, .extensions = "cl_khr_subgroups"};
    ck_assert_pstr_eq(first_cell(device, QUICK, "subgroup", "subgroup/ids/u32"), "");
    ck_assert_ptr_null(first_cell(device, QUICK, "subgroup", "subgroup/scan/f32"));
    ck_assert_pstr_eq(first_cell(device, QUICK, "subgroup/scan", "subgroup/scan/f32"), "");
    ck_assert_pstr_eq(first_cell(device, STANDARD, "subgroup", "subgroup/scan/f32"), "");
}

TEST(a_run_of_a_family_says_that_it_takes_a_sample) {
    assert_contains(shell("clgauge run layout").err, "quick depth takes 2 of the ");
    ck_assert_ptr_null(strstr(shell("clgauge run math/fabs/f32").err, "quick depth takes"));
}
