/*!
# The angle between nearly parallel vectors, from acos.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float4[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float4 *v) {
    size_t i = get_global_id(0);
    float4 a = v[i];
    float4 b = a + (float4)(0.02f, -0.02f, 0.01f, -0.01f);
    float cosine = dot(a, b) / (length(a) * length(b));
    float angle = acos(cosine); // here
    out[i] = angle * 57.29578f;
}
