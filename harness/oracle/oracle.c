#include "harness/oracle/oracle.h"

#include <math.h>
#include <stdlib.h>

enum { PRECISION = 128, FAR = 16000 };

static bool has_exact(const struct function *function) {
    return function->exact || function->exact1 || function->exact2;
}

bool is_defined(const struct operation *operation, const struct input *input) {
    return !operation->function->defined || operation->function->defined(operation, input);
}

/* A screening oracle's own overflow and underflow are not the function's. */
static void undo_saturation(const struct operation *operation, const struct input *input,
                            struct answer *answer) {
    real y = answer->y[0];
    if (!operation->function->saturates || (y != 0 && !isinf(y)))
        return;
    for (int k = 0; k < operation->operand_count; k++)
        if (input->x[k] == 0 || !isfinite(input->x[k]))
            return;
    answer->y[0] = copysignl(y == 0 ? 0x1p-16000L : 0x1p16000L, y);
}

struct answer wide_answer(const struct operation *operation, const struct input *input) {
    const struct function *function = operation->function;
    struct answer answer;
    if (function->wide1)
        answer.y[0] = function->wide1(input->x[0]);
    else if (function->wide2)
        answer.y[0] = function->wide2(input->x[0], input->x[1]);
    else if (function->wide)
        function->wide(operation, input, answer.y);
    else
        return settled_answer(operation, input);
    for (int r = 0; r < operation->result_count; r++)
        answer.rest[r] = 0;
    answer.slack = has_exact(function) ? WIDE_SLACK : 0;
    undo_saturation(operation, input, &answer);
    return answer;
}

struct answer fast_answer(const struct operation *operation, const struct input *input, const double *y) {
    struct answer answer = {.slack = has_exact(operation->function) ? FAST_SLACK : 0};
    for (int r = 0; r < operation->result_count; r++)
        answer.y[r] = y[r];
    undo_saturation(operation, input, &answer);
    return answer;
}

/* `y` was rounded toward zero, and is used up. */
static void round_to_odd(mpfr_ptr y, bool inexact, real *value, real *rest) {
    *rest = 0;
    real sign = mpfr_signbit(y) ? -1 : 1;
    if (mpfr_regular_p(y) ? labs(mpfr_get_exp(y)) > FAR : mpfr_zero_p(y) && inexact) {
        *value = sign * (mpfr_zero_p(y) || mpfr_get_exp(y) < 0 ? 0x1p-16000L : 0x1p16000L);
        return;
    }
    if (!mpfr_regular_p(y)) {
        *value = mpfr_get_ld(y, MPFR_RNDZ);
        return;
    }
    MPFR_DECL_INIT(odd, LDBL_MANT_DIG);
    inexact |= mpfr_set(odd, y, MPFR_RNDZ) != 0;
    if (inexact && mpfr_min_prec(odd) < LDBL_MANT_DIG)
        (sign < 0 ? mpfr_nextbelow : mpfr_nextabove)(odd);
    *value = mpfr_get_ld(odd, MPFR_RNDZ);
    mpfr_sub(y, y, odd, MPFR_RNDN);
    *rest = mpfr_get_ld(y, MPFR_RNDN);
}

struct answer settled_answer(const struct operation *operation, const struct input *input) {
    const struct function *function = operation->function;
    if (!has_exact(function))
        return wide_answer(operation, input);
    mpfr_t x[MAX_OPERANDS];
    mp_limb_t limbs[MAX_OPERANDS][64 / GMP_NUMB_BITS];
    for (int k = 0; k < MAX_OPERANDS; k++)
        mpfr_custom_init_set(x[k], MPFR_ZERO_KIND, 0, 64, limbs[k]);
    for (int k = 0; k < operation->operand_count; k++)
        mpfr_set_d(x[k], (double)input->x[k], MPFR_RNDN); /* no function with an `exact` takes a long */
    MPFR_DECL_INIT(y, PRECISION);
    struct answer answer = {0};
    for (int r = 0; r < operation->result_count; r++) {
        int inexact = function->exact1   ? function->exact1(y, x[0], MPFR_RNDZ)
                      : function->exact2 ? function->exact2(y, x[0], x[1], MPFR_RNDZ)
                                         : function->exact(operation, y, x, r);
        round_to_odd(y, inexact != 0, &answer.y[r], &answer.rest[r]);
    }
    return answer;
}
