/*!
# a * b - b * a is zero only if neither product is fused.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1000 2000
arg_in: 2 buffer float[64] uniform 1000 2000
!*/
kernel void planted(global float *out, global const float *a, global const float *b) {
    size_t i = get_global_id(0);
    float real_part = a[i] * a[i] + b[i] * b[i];
    float imaginary = a[i] * b[i] - b[i] * a[i]; // here
    float bias = 0.5f * a[i] + 3;
    out[i] = imaginary + bias / real_part;
}
