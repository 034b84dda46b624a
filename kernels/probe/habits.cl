/* The forms of the family probe/, in the type T. See forms.cl. */

DEFINE_FORM(sum) { return x[0] + x[1]; }
DEFINE_FORM(difference) { return x[0] - x[1]; }
DEFINE_FORM(product) { return x[0] * x[1]; }
DEFINE_FORM(quotient) { return x[0] / x[1]; }
DEFINE_FORM(reciprocal) { return (T)1 / x[0]; }
DEFINE_FORM(seventh) { return x[0] / (T)7; }
DEFINE_FORM(root) { return sqrt(x[0]); }
DEFINE_FORM(is_positive) { return x[0] > (T)0 ? (T)1 : (T)0; }

/* Fusing. */

DEFINE_FORM(product_plus) { return x[0] * x[1] + x[2]; }
DEFINE_FORM(minus_product) { return x[2] - x[0] * x[1]; }
DEFINE_FORM(sum_minus) { return x[0] + x[1] - x[2]; }
DEFINE_FORM(call_fma) { return fma(x[0], x[1], x[2]); }

DEFINE_FORM(product_then_plus) {
    T product = x[0] * x[1];
    return product + x[2];
}

DEFINE_FORM(product_then_minus) {
    T product = x[0] * x[1];
    return x[2] - product;
}

/* Reassociation. Each step is a statement, since an assignment must round even where an expression may be
 * evaluated in a wider type. */

DEFINE_FORM(add_and_take_back) {
    T a = x[0], sum = a + x[1];
    return sum - a;
}

DEFINE_FORM(scale_twice) {
    T tripled = x[0] * (T)3;
    return tripled * (T)5;
}

DEFINE_FORM(sum_of_four) {
    T sum = x[0] + x[1];
    sum += x[2];
    return sum + x[3];
}

DEFINE_FORM(sum_in_loop) {
    T sum = 0;
    for (int i = 0; i < 16; i++)
        sum += x[i];
    return sum;
}

/* Identities that hold for real numbers, but not for zeros, NaN or infinity. */

DEFINE_FORM(plus_zero) { return x[0] + (T)0; }
DEFINE_FORM(times_zero) { return x[0] * (T)0; }
DEFINE_FORM(zero_minus) { return (T)0 - x[0]; }
DEFINE_FORM(negative) { return -x[0]; }
DEFINE_FORM(negated_difference) { return -(x[0] - x[1]); }
DEFINE_FORM(zero_if_zero) { return x[0] == (T)0 ? (T)0 : x[0]; }
DEFINE_FORM(differs_from_itself) { return x[0] != x[0] ? (T)1 : (T)0; }
DEFINE_FORM(call_isnan) { return isnan(x[0]) ? (T)1 : (T)0; }
DEFINE_FORM(not_less) { return !(x[0] < x[1]) ? (T)1 : (T)0; }
DEFINE_FORM(minus_itself) { return x[0] - x[0]; }
DEFINE_FORM(over_itself) { return x[0] / x[0]; }
DEFINE_FORM(call_isinf) { return isinf(x[0]) ? (T)1 : (T)0; }
DEFINE_FORM(equals_infinity) { return x[0] == (T)INFINITY ? (T)1 : (T)0; }
