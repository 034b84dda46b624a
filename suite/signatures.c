#include "suite/signatures.h"

const struct call_signature UNARY = {.form = "MAP1", .arguments = {SAME}, .results = {SAME}};
const struct call_signature BINARY = {.form = "MAP2", .arguments = {SAME, SAME}, .results = {SAME}};
const struct call_signature TERNARY = {.form = "MAP3", .arguments = {SAME, SAME, SAME}, .results = {SAME}};
const struct call_signature OPERATOR = {
    .form = "MAP2", .arguments = {SAME, SAME}, .results = {SAME}, .mixed_forms = {ARGUMENT(1), ARGUMENT(0)}};
const struct call_signature BINARY_MIXED = {
    .form = "MAP2", .arguments = {SAME, SAME}, .results = {SAME}, .mixed_forms = {ARGUMENT(1)}};
const struct call_signature CLAMP = {.form = "MAP3",
                                     .arguments = {SAME, SAME, SAME},
                                     .results = {SAME},
                                     .mixed_forms = {ARGUMENT(1) | ARGUMENT(2)}};
const struct call_signature TWO_RESULTS = {.form = "POINTER1", .arguments = {SAME}, .results = {SAME, SAME}};
const struct call_signature INT_RESULT_TOO = {
    .form = "POINTER1", .arguments = {SAME}, .results = {SAME, INT}};

void put_in_order(real *low, real *high) {
    real least = *high < *low ? *high : *low, most = *high < *low ? *low : *high;
    *low = least;
    *high = most;
}

void order_bounds(const struct operation *operation, real *x) {
    (void)operation;
    put_in_order(&x[1], &x[2]);
}
