/* Error-free transformations in the type T: in real arithmetic each would simplify to nothing. One operation
 * a statement, since only an assignment is bound to round. See probe/forms.cl. */

/* Knuth: the rounding error of a + b. */
T JOIN(sum_error_, T)(T a, T b, T sum) {
    T b_part = sum - a;
    T a_part = sum - b_part;
    T a_lost = a - a_part;
    T b_lost = b - b_part;
    return a_lost + b_lost;
}

DEFINE_FORM(two_sum) {
    T sum = x[0] + x[1];
    return JOIN(sum_error_, T)(x[0], x[1], sum);
}

/* Dekker: the same, for |a| >= |b|. */
DEFINE_FORM(fast_two_sum) {
    T a = x[0], b = x[1], sum = a + b;
    T b_part = sum - a;
    return b - b_part;
}

DEFINE_FORM(two_product) {
    T product = x[0] * x[1];
    return fma(x[0], x[1], -product);
}

DEFINE_FORM(kahan) {
    T sum = 0, excess = 0;
    for (int i = 0; i < 16; i++) {
        T term = x[i] - excess;
        T next = sum + term;
        T gained = next - sum;
        excess = gained - term;
        sum = next;
    }
    return sum;
}

/* Ogita, Rump and Oishi's Sum2: the errors of a plain sum are added up beside it. */
DEFINE_FORM(cascaded_sum) {
    T sum = 0, errors = 0;
    for (int i = 0; i < 16; i++) {
        T next = sum + x[i];
        errors += JOIN(sum_error_, T)(sum, x[i], next);
        sum = next;
    }
    return sum + errors;
}

/* Adding 1.5 * 2^(DIGITS - 1) leaves no bit for a fraction. */
DEFINE_FORM(round_by_shift) {
    const T shift = (T)(3 << 9) * (T)(1 << (DIGITS - 11) / 2) * (T)(1 << (DIGITS - 10) / 2);
    T shifted = x[0] + shift;
    return shifted - shift;
}
