/*!
# Two running sums, of which one is short.
[test]
name: planted
global_size: 16 0 0
arg_out: 0 buffer float[16] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[16] uniform 0.1 0.2
arg_in: 2 buffer float[16] uniform 1 2
!*/
kernel void planted(global float *out, global const float *x, global const float *weights) {
    size_t i = get_global_id(0);
    float norm = 0;
    for (int n = 0; n < 16; n++)
        norm += weights[n] * weights[n];
    float energy = 0;
    for (int n = 0; n < 30000; n++)
        energy = energy + x[i] * weights[n % 16]; // here
    out[i] = energy / sqrt(norm);
}
