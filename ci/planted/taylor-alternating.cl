/*!
# The Taylor series of exp(-x), whose terms cancel.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 7 9
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float term = 1, sum = 1;
    for (int n = 1; n < 50; n++) {
        term *= -x[i] / n;
        sum += term; // here
    }
    out[i] = 2.5f * sum;
}
