/*!
# This kernel is an approximation, in double too. A twin says what it is meant to give.
[config]
name: inverse square root from a guess and one Newton step
kernel_name: inverse_root
reference_kernel: inverse_root_exact

[test]
name: 1 to 4
global_size: 768 0 0
arg_out: 0 buffer float[768] oracle tolerance 0.002 rel
arg_in: 1 buffer float[768] range 1 0x1p-8
!*/

kernel void inverse_root(global float *out, global const float *in) {
    float x = in[get_global_id(0)];
    float guess = as_float(0x5f3759df - (as_uint(x) >> 1));
    out[get_global_id(0)] = guess * (1.5f - 0.5f * x * guess * guess);
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void inverse_root_exact(global double *out, global const double *in) {
    out[get_global_id(0)] = 1 / sqrt(in[get_global_id(0)]);
}
#endif
