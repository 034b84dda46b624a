/*!
# Two subtractions cancel. The stronger one feeds a term that hardly counts.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float ripple = (x[i] * 1.000003f + 0.25f) - (x[i] + 0.25f);
    float grown = x[i] * 1.001f;
    float main_term = grown - x[i]; // here
    out[i] = main_term + 1e-3f * ripple;
}
