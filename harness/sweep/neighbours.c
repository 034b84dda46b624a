#include "harness/sweep/neighbours.h"

#include <math.h>
#include <string.h>

#include "harness/sweep/block.h"

/* The first four are near Chebyshev's nodes, and give the cubic. The others check it: at both ends, where its
 * error peaks, and side by side, so that no period can hide between them. */
static const uint32_t probes[PROBES] = {117,  948,  2123, 2954, 0,   BLOCK - 1, 450,  1535,
                                        1536, 2621, 1,    283,  701, 1229,      1847, 2390};
#define TOLERANCE 0x1p-46

/* Steps, poles and the zeros of periodic functions lie at multiples of a half. From 2^24 on every float is an
 * even integer, and none of them shows. */
static bool may_be_rough(double first, double last) {
    return fabs(first) < 0x1p24 && floor(2 * fabs(last)) >= ceil(2 * fabs(first));
}

static bool fit_cubic(const double *y, struct cubic *curve) {
    double *c = curve->coefficients;
    memcpy(c, y, sizeof curve->coefficients);
    for (int order = 1; order < 4; order++)
        for (int j = 3; j >= order; j--)
            c[j] = (c[j] - c[j - 1]) / (probes[j] - probes[j - order]);
    for (int node = 2; node >= 0; node--)
        for (int j = node; j < 3; j++)
            c[j] -= c[j + 1] * probes[node];
    bool fits = true;
    for (int p = 0; p < PROBES; p++) {
        const double i = probes[p];
        fits &= fabs(((c[3] * i + c[2]) * i + c[1]) * i + c[0] - y[p]) < TOLERANCE * fabs(y[p]);
    }
    return fits;
}

void neighbours_fit(struct neighbours *neighbours, const struct operation *operation,
                    const struct vector_oracle *oracle, uint32_t first) {
    uint32_t bits[PROBES];
    for (int p = 0; p < PROBES; p++)
        bits[p] = first + probes[p];
    neighbours->operation = operation;
    neighbours->simd = oracle->path;
    oracle->path->widen(operation->operands[0], bits, neighbours->x, PROBES);
    oracle->run((double *[]){neighbours->x}, (double *[]){neighbours->y[0], neighbours->y[1]}, PROBES);
    neighbours->fits = !may_be_rough(neighbours->x[4], neighbours->x[5]);
    for (int r = 0; r < operation->result_count && neighbours->fits; r++) {
        const double *y = neighbours->y[r];
        neighbours->is_constant[r] = true;
        for (int p = 1; p < PROBES; p++)
            neighbours->is_constant[r] &=
                isnan(*y) ? isnan(y[p]) : y[p] == *y && !signbit(y[p]) == !signbit(*y);
        neighbours->fits = neighbours->is_constant[r] ||
                           (operation->results[r] == F32 && fit_cubic(y, &neighbours->curves[r]));
    }
}

static bool screen_one_result(const struct neighbours *neighbours, const struct rules *rules, int r,
                              const uint32_t *got, float *errors) {
    const struct simd_path *simd = neighbours->simd;
    float allowed[PROBES], error[PROBES];
    simd->allow(rules, (double *[]){(double *)neighbours->x}, 1, neighbours->y[r], allowed, PROBES);
    if (allowed[4] != allowed[5])
        return false;
    if (!neighbours->is_constant[r])
        return simd->screen_cubic(&neighbours->curves[r], (const float *)got, *allowed, errors, r > 0, BLOCK);
    if (memcmp(got, got + 1, (BLOCK - 1) * sizeof *got) != 0 ||
        simd->screen(rules, false, neighbours->operation->results[r], got, neighbours->y[r], allowed, error,
                     false, PROBES) > 0)
        return false;
    if (r == 0)
        simd->fill(errors, *error, BLOCK);
    return r == 0 || (*error == 0 && *errors >= 0);
}

bool neighbours_screen(const struct neighbours *neighbours, const struct rules *rules,
                       const void *const *results, float *errors) {
    if (rules->bound.most > 0 && fabs(neighbours->x[4]) > rules->bound.most) {
        neighbours->simd->fill(errors, LEFT_OUT, BLOCK);
        return true;
    }
    bool plain = neighbours->fits && !rules_vary(rules) && rules->rounding == TO_NEAREST;
    for (int r = 0; r < neighbours->operation->result_count && plain; r++)
        plain = screen_one_result(neighbours, rules, r, results[r], errors);
    return plain;
}
