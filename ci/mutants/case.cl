/*!
[config]
name: a user's kernel for the mutants
dimensions: 1
global_size: 64 0 0

[test]
name: logarithms
kernel_name: logarithms
arg_out: 0 buffer float[64] oracle tolerance 4 ulp
arg_in: 1 buffer float[64] uniform 2 100

[test]
name: squares
kernel_name: squares
arg_out: 0 buffer int[64] oracle
!*/

kernel void logarithms(global float *out, global const float *in) {
    out[get_global_id(0)] = log(in[get_global_id(0)]);
}

kernel void squares(global int *out) {
    out[get_global_id(0)] = get_global_id(0) * get_global_id(0);
}
