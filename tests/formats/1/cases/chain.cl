/*!
[config]
global_size: 4 0 0

[test]
name: scale
kernel_name: scale
arg_out: 0 buffer float[4] file want.csv tolerance 1 ulp
arg_in: 1 buffer float[4] file in.npy
arg_in: 2 float 0.5

[test]
name: root
kernel_name: root
arg_out: 0 buffer float[4] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[4] from "scale" 0

[test]
name: wrong
kernel_name: scale
arg_out: 0 buffer float[4] repeat 1 2
arg_in: 1 buffer float[4] range 1 1
arg_in: 2 float 1

[test]
name: expected
kernel_name: scale
expect_test_fail: true
arg_out: 0 buffer float[4] 0 0 \
                           0 0
arg_in: 1 buffer float[4] uniform 1 2
arg_in: 2 float 1

[test]
name: overrun
kernel_name: overrun
arg_out: 0 buffer int[4] repeat 7
!*/

kernel void scale(global float *out, global const float *in, float factor) {
    out[get_global_id(0)] = factor * in[get_global_id(0)];
}

kernel void root(global float *out, global const float *in) {
    out[get_global_id(0)] = sqrt(in[get_global_id(0)]);
}

kernel void overrun(global int *out) {
    out[get_global_id(0)] = out[get_global_id(0) + 1] = 7;
}
