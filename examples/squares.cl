/*!
# The tutorial's kernel before and after: one formula, written in two ways.
[config]
name: difference of squares
global_size: 1024 0 0

[test]
name: as written
kernel_name: squares
arg_out: 0 buffer float[1024] oracle
arg_in: 1 buffer float[1024] uniform 0.5 1.5
arg_in: 2 buffer float[1024] uniform 0.5 1.5

[test]
name: factored
kernel_name: squares_factored
arg_out: 0 buffer float[1024] oracle tolerance 3 ulp # three roundings, each of at most 2^-24 relative
arg_in: 1 buffer float[1024] uniform 0.5 1.5
arg_in: 2 buffer float[1024] uniform 0.5 1.5
!*/

kernel void squares(global float *out, global const float *a, global const float *b) {
    size_t i = get_global_id(0);
    out[i] = a[i] * a[i] - b[i] * b[i];
}

kernel void squares_factored(global float *out, global const float *a, global const float *b) {
    size_t i = get_global_id(0);
    out[i] = (a[i] - b[i]) * (a[i] + b[i]);
}
