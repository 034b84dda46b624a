/* The folding tests: their literals, their plan, and planted faults. */
#include <math.h>

#include "harness/plan/family.h"
#include "suite/compiler/fold.h"
#include "tests/support/support.h"

static const struct {
    enum type type;
    uint64_t bits;
    const char *text;
} spellings[] = {
    {F32, 0x80000000, "-0x0p+0f"},
    {F32, 0x00000001, "0x1p-149f"},
    {F32, 0xff800000, "(float)-INFINITY"},
    {F32, 0xffc00000, "as_float((uint)0xffc00000U)"},
    {F64, 0x3ff8000000000000, "0x1.8p+0"},
    {F16, 0x7bff, "(half)0x1.ffcp+15f"},
    {I8, 0xf9, "(char)-7"},
    {I32, 0x80000000, "(int)(-2147483647 - 1)"},
    {I64, 0x8000000000000000, "(long)(-9223372036854775807L - 1)"},
    {U64, 0xffffffffffffffff, "(ulong)18446744073709551615UL"},
};

TEST_EACH(literals_are_spelt_exactly, COUNT_OF(spellings)) {
    char *text = value_literal(spellings[_i].type, spellings[_i].bits);
    ck_assert_str_eq(text, spellings[_i].text);
    free(text);
}

static struct fold fold_of(const char *name, enum fold_variant variant, int width, const char *flags) {
    const struct float_claims full = {
        .present = true, .denormals = true, .inf_nan = true, .round_to_nearest = true};
    const struct device device = {.version = 120, .floats = {full, full, full}};
    const struct settings settings = {.seed = 1, .depth = STANDARD};
    return fold_new(fold_test_named(name), variant, width, &settings, &device, flags);
}

TEST(every_test_has_the_same_inputs_as_literals_and_at_run_time) {
    struct request request = request_default();
    struct strings names = {0};
    struct error error;
    strings_add(&request.patterns, "compiler/fold_*");
    ck_assert(families_list(&request, &names, &error) && names.count > 100);
    for (size_t i = 0; i < names.count; i++) {
        ck_assert_msg(fold_test_named(names.items[i])->swept, "%s names no built-in", names.items[i]);
        struct fold literal = fold_of(names.items[i], FOLD_LITERAL, 4, ""),
                    run_time = fold_of(names.items[i], FOLD_RUN_TIME, 1, "");
        ck_assert_msg(literal.input_count == 32 && run_time.input_count == 32, "%s", names.items[i]);
        for (size_t j = 0; j < literal.input_count; j++)
            ck_assert_mem_eq(literal.inputs[j].bits, run_time.inputs[j].bits, sizeof literal.inputs->bits);
        fold_free(&literal);
        fold_free(&run_time);
    }
    strings_free(&names);
    request_free(&request);
}

TEST(nothing_undefined_is_written_into_a_kernel) {
    struct fold division = fold_of("compiler/fold_divide/i32", FOLD_LAST_LITERAL, 1, ""),
                cast = fold_of("compiler/fold_to_int/f32", FOLD_LITERAL, 1, ""),
                finite = fold_of("compiler/fold_multiply/f32", FOLD_LAST_LITERAL, 1, "-cl-finite-math-only");
    ck_assert(division.site_count >= 12 && cast.site_count == 32 && finite.site_count >= 12);
    for (const struct input *in = division.inputs; in < division.inputs + division.input_count; in++)
        ck_assert(in->x[1] != 0 && in->x[0] / in->x[1] != 0x1p31L);
    for (const struct input *in = cast.inputs; in < cast.inputs + cast.input_count; in++)
        ck_assert(in->x[0] >= -0x1p31L && in->x[0] < 0x1p31L);
    for (const struct input *in = finite.inputs; in < finite.inputs + finite.input_count; in++)
        ck_assert(isfinite((float)in->x[0] * (float)in->x[1]));
    fold_free(&division);
    fold_free(&cast);
    fold_free(&finite);
}

static const json_t *assert_cell(const json_t *results, const char *test, const char *variant,
                                 const char *verdict, const char *reason) {
    const json_t *record = find_record(results, test, variant, "", 1);
    ck_assert_msg(strcmp(get_string(record, "verdict"), verdict) == 0, "%s", json_line(record));
    assert_contains(get_string(record, "reason"), reason);
    return record;
}

TEST(exact_operations_fold_to_their_run_time_bits) {
    static const char *const tests[] = {"compiler/fold_divide/f64", "compiler/fold_modulo/i64",
                                        "compiler/fold_to_float_rtz/f64"};
    assert_status(shell("clgauge run %s %s %s --widths 1,3 -o r.json", tests[0], tests[1], tests[2]), 0);
    const json_t *results = load_json("r.json");
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        const char *digest = get_string(assert_cell(results, tests[i], "run-time", "pass", ""), "digest");
        ck_assert_str_eq(get_string(assert_cell(results, tests[i], "literal", "pass", ""), "digest"), digest);
        ck_assert_str_eq(get_string(find_record(results, tests[i], "literal", "", 3), "digest"), digest);
    }
}

/* __builtin_constant_p stands in for a compiler that treats known operands in its own, wrong way. */
TEST(a_wrong_rewrite_fails_only_the_variants_that_have_its_literal) {
    const char *file = "sweep/operators.cl";
    edit_kernel(file, "((x) + (y))", "(__builtin_constant_p(y) && (y) == 0 ? (x) : (x) + (y))");
    edit_kernel(file, "((x) << (y))", "(__builtin_constant_p(x) ? (x) : (x) << (y))");
    edit_kernel(file, "((x) % (y))", "no such operator");
    edit_kernel("sweep/forms.cl", "f(a, i, OUT(0, half))",
                "if (!__builtin_constant_p(a)) f(a, i, OUT(0, half))");
    assert_status(
        shell("clgauge run compiler/fold_add/f32 compiler/fold_shift_left/i32 compiler/fold_modulo/i32 "
              "compiler/fold_vstore_half/f32 -o r.json"),
        1);
    const json_t *results = load_json("r.json");
    const json_t *worst = json_object_get(
        assert_cell(results, "compiler/fold_add/f32", "last-literal", "fail", "wrong sign of zero"), "worst");
    ck_assert_str_eq(get_string(worst, "got"), "-0x0p+0");
    ck_assert_str_eq(get_string(worst, "want"), "0x0p+0");
    assert_cell(results, "compiler/fold_add/f32", "run-time", "pass", "");
    assert_cell(results, "compiler/fold_shift_left/i32", "literal", "fail", "has a wrong value");
    assert_cell(results, "compiler/fold_shift_left/i32", "last-literal", "pass", "");
    assert_cell(results, "compiler/fold_modulo/i32", "literal", "build-error", "the build failed");
    assert_cell(results, "compiler/fold_vstore_half/f32", "literal", "fail", "was not written");
    assert_cell(results, "compiler/fold_vstore_half/f32", "run-time", "pass", "");
}
