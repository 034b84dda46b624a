/* The forms that turn contraction off, in the type T. See forms.cl. They have a program of their own, since
 * SPIR-V can turn it off only for a whole kernel, which would disturb the other probes. The pragma stands
 * inside the functions here; the flag set contract-off puts it before the whole program. */

DEFINE_FORM(sum_minus) { return x[0] + x[1] - x[2]; }

DEFINE_FORM(off_plus) {
#pragma OPENCL FP_CONTRACT OFF
    return x[0] * x[1] + x[2];
}

DEFINE_FORM(off_minus) {
#pragma OPENCL FP_CONTRACT OFF
    return x[2] - x[0] * x[1];
}

DEFINE_FORM(off_across) {
#pragma OPENCL FP_CONTRACT OFF
    T product = x[0] * x[1];
    return product + x[2];
}
