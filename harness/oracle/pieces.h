/* Smooth functions as tables of polynomials, for the double-double oracle. MPFR fits a table when it is first
 * needed, so the source holds no coefficients. */
#pragma once

#include <stdio.h>

#include <mpfr.h>

/* A row holds the coefficients about the middle of its piece, lowest first. The first two take two doubles.
 */
enum { PIECE_DEGREE = 7, PIECE_ROW = PIECE_DEGREE + 3 };

struct pieces {
    void (*function)(mpfr_ptr y, mpfr_srcptr x);
    double from, to;
    double per_unit; /* pieces: a power of two, and `from` times it is whole */
    const double *rows;
};

extern struct pieces exp2_pieces;  /* (2^x - 1) / x */
extern struct pieces log_pieces;   /* log(1 + x) / x */
extern struct pieces sine_pieces;  /* sin(pi x) / x */
extern struct pieces atan_pieces;  /* atan(x) / x */
extern struct pieces erf_pieces;   /* erf(x) / x */
extern struct pieces erfc_pieces;  /* erfc(z) exp(z^2) / x, where x = 2 / (2 + z) */
extern struct pieces gamma_pieces; /* gamma(z) exp(z) / z^(z - 1/2), where x = 1 / z */

const double *pieces_fit(struct pieces *pieces);

static inline const double *pieces_rows(struct pieces *pieces) {
    const double *rows = __atomic_load_n(&pieces->rows, __ATOMIC_ACQUIRE);
    return rows ? rows : pieces_fit(pieces);
}

/* Row k is 2^k / pi modulo 2, as the sum of three doubles. */
enum { HALF_TURN_ROWS = 972, HALF_TURN_ROW = 3 };
const double *half_turn_rows(void) __attribute__((const));
