/* The screening oracles against MPFR, on every function and every instruction path of this machine. */
#include <math.h>

#include "harness/inputs/sample.h"
#include "harness/judge/ulp.h"
#include "harness/simd/simd.h"
#include "tests/support/judging.h"
#include "tests/support/support.h"

enum { INPUTS = 3072, STRIDE = 7 };

/* Beyond the type's range both only have to lie on the same side of it. */
static bool is_close(enum type type, real screened, real exact, real slack) {
    if (isnan(exact) || isnan(screened))
        return isnan(exact) && isnan(screened);
    if (!type_info[type].is_float)
        return screened == exact;
    const real tiny = ulp_of(type, 0) * 0x1p-30L, huge = 4 * type_info[type].highest;
    if (!signbit(screened) != !signbit(exact) || isinf(screened) != isinf(exact))
        return false;
    return screened == exact || fabsl(screened - exact) <= slack * fabsl(exact) ||
           (fabsl(exact) < tiny && fabsl(screened) < tiny) || (fabsl(exact) > huge && fabsl(screened) > huge);
}

static void compare(const struct operation *operation, const struct input *input, const char *oracle,
                    const struct answer *screened, const struct answer *exact) {
    const struct function *function = operation->function;
    for (int r = 0; r < operation->result_count; r++) {
        const real got = screened->y[r], want = exact->y[r];
        /* A sum that cancels is good to a share of its bound; fmin and its kin may pick either zero. */
        if (is_close(operation->results[r], got, want, screened->slack) ||
            (got == 0 && want == 0 && (function->alternative || function->bound)) ||
            (function->bound &&
             fabsl(got - want) <= 0x1p-8 * function->bound(&(struct judged_input){operation, input}, r)))
            continue;
        ck_abort_msg("%s(%La, %La, %La), result %d: the %s oracle gives %La, MPFR %La", operation->test->name,
                     input->x[0], input->x[1], input->x[2], r, oracle, got, want);
    }
}

static void check_vector_oracle(const struct operation *operation, const struct input *inputs,
                                const struct answer *exact) {
    _Alignas(64) static double x[3][INPUTS], y[2][INPUTS];
    for (size_t i = 0; i < INPUTS; i++)
        for (int k = 0; k < operation->operand_count; k++)
            x[k][i] = (double)inputs[i].x[k];
    for (const struct simd_path *const *path = simd_paths(); *path; path++) {
        setenv("CLGAUGE_SIMD", (*path)->name, 1);
        vector_oracle_for(operation)->run((double *[]){x[0], x[1], x[2]}, (double *[]){y[0], y[1]}, INPUTS);
        for (size_t i = 0; i < INPUTS; i++) {
            const struct answer fast = fast_answer(operation, &inputs[i], (double[]){y[0][i], y[1][i]});
            if (is_defined(operation, &inputs[i]))
                compare(operation, &inputs[i], (*path)->name, &fast, &exact[i]);
        }
    }
}

TEST_EACH(screening_oracles_stay_within_their_slack, 3) {
    static struct input inputs[INPUTS];
    static struct answer exact[INPUTS];
    const struct strings *tests = swept_tests((const char *[]){"math/*/f32", "math/*/f64", "math/*/f16"}[_i]);
    for (size_t t = 0; t < tests->count; t++) {
        const struct operation operation = test_operation(tests->items[t], 4);
        struct sampler sampler = sampler_new(&operation, 7);
        for (size_t i = 0; i < INPUTS; i++) {
            /* Lanes of one binade take paths of their own. The last of every eight groups has such lanes. */
            sample(&sampler,
                   i < INPUTS / 4   ? i
                   : i < INPUTS / 2 ? (i / 8 * 8 + 7) * GROUP + i % 8
                                    : i * STRIDE,
                   &inputs[i]);
            if (!is_defined(&operation, &inputs[i]))
                continue;
            exact[i] = settled_answer(&operation, &inputs[i]);
            const struct answer wide = wide_answer(&operation, &inputs[i]);
            compare(&operation, &inputs[i], "long double", &wide, &exact[i]);
        }
        if (vector_oracle_for(&operation) && operation.type == F32)
            check_vector_oracle(&operation, inputs, exact);
        sampler_free(&sampler);
    }
}
END_TEST

/* The long double functions whose results are exact are not settled at run time, so they are here. */
TEST(exact_functions_agree_with_mpfr) {
    static const struct {
        const char *test;
        int (*one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
        int (*two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    } rows[] = {
        {"math/ceil/f64", mpfr_rint_ceil, NULL},      {"math/floor/f64", mpfr_rint_floor, NULL},
        {"math/round/f64", mpfr_rint_round, NULL},    {"math/rint/f64", mpfr_rint_roundeven, NULL},
        {"math/trunc/f64", mpfr_rint_trunc, NULL},    {"math/fmod/f64", NULL, mpfr_fmod},
        {"math/remainder/f64", NULL, mpfr_remainder}, {"math/remquo/f64", NULL, mpfr_remainder},
    };
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    MPFR_DECL_INIT(z, 53);
    for (size_t t = 0; t < COUNT_OF(rows); t++) {
        const struct operation operation = test_operation(rows[t].test, 1);
        struct sampler sampler = sampler_new(&operation, 7);
        for (size_t i = 0; i < INPUTS; i++) {
            struct input input = {0};
            sample(&sampler, i * STRIDE, &input);
            mpfr_set_ld(x, input.x[0], MPFR_RNDN);
            mpfr_set_ld(y, input.x[1], MPFR_RNDN);
            long quotient = 0;
            mpfr_remquo(z, &quotient, x, y, MPFR_RNDN);
            rows[t].one ? rows[t].one(z, x, MPFR_RNDN) : rows[t].two(z, x, y, MPFR_RNDN);
            const struct answer ours = settled_answer(&operation, &input);
            if (!is_close(F64, ours.y[0], mpfr_get_ld(z, MPFR_RNDN), 0) ||
                (operation.result_count == 2 && !mpfr_nan_p(z) && ours.y[1] != quotient % 128))
                ck_abort_msg("%s(%La, %La) is not %La", rows[t].test, input.x[0], input.x[1], ours.y[0]);
        }
        sampler_free(&sampler);
    }
}
END_TEST

TEST(every_path_gives_the_same_digest) {
    _Alignas(64) uint32_t bits[1000];
    for (uint32_t i = 0; i < COUNT_OF(bits); i++)
        bits[i] = i % 7 ? i * 2654435761U : 0xffc00000 + i;
    const uint64_t expected = digest_values(F32, bits, COUNT_OF(bits), 5);
    for (const struct simd_path *const *path = simd_paths(); *path; path++) {
        bits[0] ^= 0x80000001; /* another NaN */
        ck_assert_uint_eq((*path)->digest(bits, COUNT_OF(bits), 5), expected);
        bits[1] ^= 1;
        ck_assert_uint_ne((*path)->digest(bits, COUNT_OF(bits), 5), expected);
        bits[1] ^= 1;
    }
}
END_TEST

TEST(a_row_that_names_no_vector_oracle_is_screened_in_long_double) {
    struct operation operation = test_operation("math/exp/f32", 1);
    ck_assert_str_eq(vector_oracle_for(&operation)->name, "exp");
    struct function unknown = *operation.function;
    unknown.fast = "j0";
    operation.function = &unknown;
    ck_assert_ptr_null(vector_oracle_for(&operation));
}
END_TEST
