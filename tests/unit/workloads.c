/* The workloads' bounds, matrices and plan, and answers that are known from elsewhere. */
#include "harness/plan/family.h"
#include "suite/workload/conditioned.h"
#include "suite/workload/workload.h"
#include "tests/support/explanations.h"

static struct device ieee_device(void) {
    struct device device = {.version = 300, .c_version = 300};
    for (enum type type = F32; type <= F64; type++)
        device.floats[type].present = device.floats[type].round_to_nearest = device.floats[type].denormals =
            true;
    return device;
}

TEST(the_bound_lies_between_k_u_and_the_textbook_gamma) {
    const struct device device = ieee_device();
    const struct rounding_rules rules = rounding_rules_for(&device, F32, "");
    const double ku = 1000 * 0x1p-24, bound = (double)error_of_roundings(&rules, 1000);
    ck_assert(bound > ku && bound <= ku / (1 - ku));
    ck_assert_double_eq_tol((double)error_of_roundings(&rules, 0x1p24), M_E - 1,
                            1e-6); /* gamma has a pole here */
    ck_assert_double_eq(roundings_in_block(1), 0);
    ck_assert_double_eq(roundings_in_block(65), 1 + 6);
}

TEST(flags_change_what_rounding_may_do) {
    const struct device device = ieee_device();
    ck_assert_double_eq(rounding_rules_for(&device, F32, "").divide, 5); /* 2.5 ulps */
    ck_assert_double_eq(rounding_rules_for(&device, F32, "-cl-fp32-correctly-rounded-divide-sqrt").divide, 1);
    ck_assert(rounding_rules_for(&device, F32, "").underflow == 0x1p-150);
    ck_assert(rounding_rules_for(&device, F32, "-cl-denorms-are-zero").underflow == 0x1p-126);
    ck_assert(rounding_rules_for(&device, F32, "-cl-fast-relaxed-math").binding);
    ck_assert(!rounding_rules_for(&device, F64, "-cl-fast-relaxed-math").binding);
}

/* With singular values 1, s and s^2 the squares of the elements add up to 1 + s^2 + s^4, and |det| is s^3. */
TEST(a_matrix_has_the_condition_number_asked_for) {
    double *m = conditioned_matrix(3, 100, 7), squares = 0;
    for (size_t i = 0; i < 9; i++)
        squares += m[i] * m[i];
    const double determinant = m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
                               m[2] * (m[3] * m[7] - m[4] * m[6]);
    ck_assert_double_eq_tol(squares, 1.0101, 1e-13);
    ck_assert_double_eq_tol(fabs(determinant), 1e-3, 1e-14);
    free(m);
}

/* (1 + 2^-12)^2 = 1 + 2^-11 + 2^-24, whose last term an f32 product loses. */
TEST(host_models_take_each_liberty_only_when_told) {
    const double x = 1 + 0x1p-12;
    ck_assert(model_multiply_add((struct arithmetic){F32, 0}, x, x, -1) == 0x1p-11);
    ck_assert(model_multiply_add((struct arithmetic){F32, MODEL_FUSED}, x, x, -1) == 0x1p-11 + 0x1p-24);
    ck_assert(model_multiply((struct arithmetic){F32, 0}, 0x1p-126, 0.5) == 0x1p-127);
    ck_assert(model_multiply((struct arithmetic){F32, MODEL_FLUSHED}, 0x1p-126, 0.5) == 0);
    ck_assert(model_divide((struct arithmetic){F64, 0}, 49, 49) == 1);
    ck_assert(model_divide((struct arithmetic){F64, MODEL_RECIPROCAL}, 49, 49) == 1 - 0x1p-53);
}

static size_t planned_cells(enum depth depth, bool is_cpu, const char *test, const char *variant) {
    struct request request = request_default();
    struct device device = ieee_device();
    struct plan plan = {0};
    request.settings.depth = depth;
    device.is_cpu = is_cpu;
    strings_add(&request.patterns, test);
    families_plan(&request, &device, &plan);
    size_t count = 0;
    for (size_t j = 0; j < plan.job_count; j++)
        for (size_t c = 0; c < plan.jobs[j]->cell_count; c++)
            count += strcmp(plan.jobs[j]->cells[c].variant, variant) == 0;
    plan_free(&plan);
    request_free(&request);
    return count;
}

TEST(standard_depth_has_every_flag_set_and_the_largest_sizes) {
    ck_assert_uint_eq(planned_cells(QUICK, true, "workload/lu/f32", ""), 5);
    ck_assert_uint_eq(planned_cells(QUICK, true, "workload/reduce/f32", "tree n=10"), 3);
    ck_assert_uint_eq(planned_cells(QUICK, false, "workload/reduce/f32", "tree n=100000000"), 0);
    ck_assert_uint_eq(planned_cells(STANDARD, false, "workload/reduce/f32", "tree n=100000000"), 14);
    ck_assert_uint_eq(planned_cells(STANDARD, false, "workload/primes/u32", "to 100000000"), 14 - 4);
    ck_assert_uint_eq(planned_cells(STANDARD, true, "workload/primes/u32", "to 100000000"), 0);
}

TEST(a_problem_that_does_not_fit_the_device_is_refused) {
    struct problem problem = {0};
    problem_add(&problem, "x", USE_READ_ONLY, F64, 1000);
    problem_add(&problem, "y", USE_READ_ONLY, F64, 1000);
    ck_assert_ptr_null(
        problem_refusal(&problem, &(struct device){.max_allocation = 8000, .global_memory = 64000}));
    ck_assert_ptr_nonnull(
        problem_refusal(&problem, &(struct device){.max_allocation = 7999, .global_memory = 64000}));
    ck_assert_ptr_nonnull(
        problem_refusal(&problem, &(struct device){.max_allocation = 8000, .global_memory = 32000}));
}

/* There are 664579 primes below 10^7. The first prime above 2^24 is 2^24 + 43, which is even as a float. */
TEST(primes_are_counted_and_float_division_is_found_out) {
    const struct outcome run =
        shell("clgauge run workload/primes/u32 workload/primes/f32 --flags=none -o r.json");
    assert_status(run, 0);
    const json_t *results = load_json("r.json"),
                 *whole = find_record(results, "workload/primes/u32", "", "", 1);
    ck_assert_int_eq(get_integer(whole, "primes"), 664579);
    ck_assert_int_gt(get_integer(whole, "single_launch_ns"), 0);
    assert_contains(get_string(whole, "note"), "watchdog");
    const json_t *floating = find_record(results, "workload/primes/f32", "", "", 1);
    ck_assert_str_eq(get_string(floating, "verdict"), "measured");
    ck_assert_str_eq(get_string(floating, "first_wrong"), "16777259");
}

/* PoCL runs a group's work-items one after another between barriers. */
TEST(a_tail_without_barriers_is_measured_and_blamed_on_the_kernel) {
    const json_t *results = explained("workload/reduce_tail/f32");
    const json_t *tail = find_record(results, "workload/reduce_tail/f32", "", "", 1);
    assert_explanation(tail, "measured", "nondeterministic", "kernel");
    ck_assert(has_finding(tail, "not portable"));
    assert_explanation(find_record(results, "workload/reduce_tail/f32", "with barriers", "", 1), "pass", "",
                       "none");
}
