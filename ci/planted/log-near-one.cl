/*!
# The logarithm of a ratio near 1.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 100.001 100.01
arg_in: 2 buffer float[64] uniform 99.99 99.999
!*/
kernel void planted(global float *out, global const float *today, global const float *before) {
    size_t i = get_global_id(0);
    float ratio = today[i] / before[i];
    float change = log(ratio); // here
    float yearly = change * sqrt(252.0f);
    out[i] = yearly * yearly + 0.3f * yearly;
}
