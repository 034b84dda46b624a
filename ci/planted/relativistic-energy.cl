/*!
# Kinetic energy as the total less the rest energy, at low speed.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 0.002 0.004
arg_in: 2 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *beta, global const float *mass) {
    size_t i = get_global_id(0);
    float slack = 1 - beta[i] * beta[i];
    float gamma = 1 / sqrt(slack);
    float rest = mass[i] * 931.494f;
    float total = gamma * rest;
    out[i] = total - rest; // here
}
