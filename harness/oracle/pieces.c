#include "harness/oracle/pieces.h"

#include <math.h>
#include <pthread.h>

#include "harness/base/memory.h"

enum { VALUE_BITS = 100, FIT_BITS = 128, NODES = PIECE_DEGREE + 1 };

static void exp2_slope(mpfr_ptr y, mpfr_srcptr x) {
    mpfr_exp2m1(y, x, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void log_slope(mpfr_ptr y, mpfr_srcptr x) {
    mpfr_log1p(y, x, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void sine_slope(mpfr_ptr y, mpfr_srcptr x) {
    mpfr_sinpi(y, x, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void atan_slope(mpfr_ptr y, mpfr_srcptr x) {
    mpfr_atan(y, x, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void erf_slope(mpfr_ptr y, mpfr_srcptr x) {
    mpfr_erf(y, x, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void erfc_factor(mpfr_ptr y, mpfr_srcptr x) {
    MPFR_DECL_INIT(z, VALUE_BITS);
    mpfr_ui_div(z, 2, x, MPFR_RNDN);
    mpfr_sub_ui(z, z, 2, MPFR_RNDN);
    mpfr_erfc(y, z, MPFR_RNDN);
    mpfr_sqr(z, z, MPFR_RNDN);
    mpfr_exp(z, z, MPFR_RNDN);
    mpfr_mul(y, y, z, MPFR_RNDN);
    mpfr_div(y, y, x, MPFR_RNDN);
}

static void gamma_factor(mpfr_ptr y, mpfr_srcptr x) {
    MPFR_DECL_INIT(z, FIT_BITS);
    MPFR_DECL_INIT(logarithm, FIT_BITS);
    MPFR_DECL_INIT(term, FIT_BITS);
    mpfr_ui_div(z, 1, x, MPFR_RNDN);
    mpfr_log(logarithm, z, MPFR_RNDN);
    mpfr_d_sub(term, 0.5, z, MPFR_RNDN);
    mpfr_fma(term, term, logarithm, z, MPFR_RNDN);
    mpfr_lngamma(y, z, MPFR_RNDN);
    mpfr_add(y, y, term, MPFR_RNDN);
    mpfr_exp(y, y, MPFR_RNDN);
}

/* The square term is summed in plain double, so a piece is short enough to keep that term under 2^-14 of the
 * value. For the logarithm it is under 2^-22, since pow multiplies its error by up to 745. */
struct pieces exp2_pieces = {.function = exp2_slope, .from = -0.5, .to = 0.5, .per_unit = 64};
struct pieces log_pieces = {.function = log_slope, .from = -0.296875, .to = 0.421875, .per_unit = 1024};
struct pieces sine_pieces = {.function = sine_slope, .from = 0, .to = 0.5, .per_unit = 256};
struct pieces atan_pieces = {.function = atan_slope, .from = 0, .to = 1, .per_unit = 128};
struct pieces erf_pieces = {.function = erf_slope, .from = 0, .to = 1, .per_unit = 128};
struct pieces erfc_pieces = {.function = erfc_factor, .from = 0.0625, .to = 1, .per_unit = 128};
struct pieces gamma_pieces = {.function = gamma_factor, .from = 0, .to = 1, .per_unit = 64};

/* Uses `value` up. Returns the place after the doubles. */
static double *put_doubles(double *row, mpfr_ptr value, int count) {
    for (int i = 0; i < count; i++) {
        row[i] = mpfr_get_d(value, MPFR_RNDN);
        mpfr_sub_d(value, value, row[i], MPFR_RNDN);
    }
    return row + count;
}

/* Interpolates near Chebyshev's nodes: Newton's divided differences, multiplied out. */
static void fit_piece(const struct pieces *pieces, double middle, double *row) {
    static const double chebyshev[NODES] = {-251, -213, -142, -50, 50, 142, 213, 251}; /* 256ths */
    double nodes[NODES];
    mpfr_t terms[NODES];
    MPFR_DECL_INIT(x, FIT_BITS);
    MPFR_DECL_INIT(y, VALUE_BITS);
    for (int j = 0; j < NODES; j++) {
        nodes[j] = chebyshev[j] / 512 / pieces->per_unit;
        mpfr_set_d(x, middle + nodes[j], MPFR_RNDN);
        pieces->function(y, x);
        mpfr_init2(terms[j], FIT_BITS);
        mpfr_set(terms[j], y, MPFR_RNDN);
    }
    for (int order = 1; order < NODES; order++) {
        for (int j = NODES - 1; j >= order; j--) {
            mpfr_sub(terms[j], terms[j], terms[j - 1], MPFR_RNDN);
            mpfr_div_d(terms[j], terms[j], nodes[j] - nodes[j - order], MPFR_RNDN);
        }
    }
    for (int node = NODES - 2; node >= 0; node--) {
        for (int j = node; j < NODES - 1; j++) {
            mpfr_mul_d(x, terms[j + 1], nodes[node], MPFR_RNDN);
            mpfr_sub(terms[j], terms[j], x, MPFR_RNDN);
        }
    }
    for (int j = 0; j < NODES; j++) {
        row = put_doubles(row, terms[j], j < 2 ? 2 : 1);
        mpfr_clear(terms[j]);
    }
}

const double *pieces_fit(struct pieces *pieces) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!pieces->rows) {
        const size_t count = (size_t)((pieces->to - pieces->from) * pieces->per_unit);
        double *rows = allocate(count, PIECE_ROW * sizeof *rows);
        for (size_t i = 0; i < count; i++)
            fit_piece(pieces, pieces->from + ((double)i + 0.5) / pieces->per_unit, rows + i * PIECE_ROW);
        __atomic_store_n(&pieces->rows, rows, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return pieces->rows;
}

static double half_turns[HALF_TURN_ROWS * HALF_TURN_ROW];

static void fill_half_turns(void) {
    MPFR_DECL_INIT(turns, HALF_TURN_ROWS + 200);
    MPFR_DECL_INIT(rest, 200);
    mpfr_const_pi(turns, MPFR_RNDN);
    mpfr_ui_div(turns, 1, turns, MPFR_RNDN);
    for (double *row = half_turns; row < half_turns + COUNT_OF(half_turns);) {
        mpfr_set(rest, turns, MPFR_RNDN);
        row = put_doubles(row, rest, HALF_TURN_ROW);
        mpfr_frac(turns, turns, MPFR_RNDN);
        mpfr_mul_2ui(turns, turns, 1, MPFR_RNDN);
    }
}

const double *half_turn_rows(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_half_turns);
    return half_turns;
}
