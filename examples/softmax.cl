/*!
# Three kernels in a chain. Each device, and the oracle, hands its own values from one stage to the next.
[config]
name: softmax

[test]
name: exponentials
kernel_name: exponentials
global_size: 256 0 0
arg_out: 0 buffer float[256] oracle tolerance 3 ulp
arg_in: 1 buffer float[256] uniform -4 4

[test]
name: total
kernel_name: total
global_size: 16 0 0
local_size: 16 0 0
arg_out: 0 buffer float[1] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[256] from "exponentials" 0
arg_in: 2 uint 256
arg_in: 3 local float[16]

[test]
name: shares
kernel_name: shares
global_size: 256 0 0
arg_in: 0 buffer float[256] from "exponentials" 0
arg_out: 0 buffer float[256] oracle tolerance 2e-5 rel
arg_in: 1 buffer float[1] from "total" 0
!*/

kernel void exponentials(global float *out, global const float *in) {
    out[get_global_id(0)] = exp(in[get_global_id(0)]);
}

kernel void total(global float *sum, global const float *values, uint count, local float *partial) {
    uint me = get_local_id(0), size = get_local_size(0);
    float mine = 0;
    for (uint i = me; i < count; i += size)
        mine += values[i];
    partial[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        for (uint i = 1; i < size; i++)
            mine += partial[i];
        *sum = mine;
    }
}

kernel void shares(global float *values, global const float *sum) {
    values[get_global_id(0)] /= *sum;
}
