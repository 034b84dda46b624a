/*!
# A cancellation in a vector of four.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float4[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float4[64] uniform 0.001 0.002
!*/
kernel void planted(global float4 *out, global const float4 *x) {
    size_t i = get_global_id(0);
    float4 squared = x[i] * x[i];
    float4 stretched = sqrt(1 + 9 * squared);
    float4 sag = stretched - 1; // here
    float4 damping = 1 - 0.5f * x[i];
    out[i] = sag * damping;
}
