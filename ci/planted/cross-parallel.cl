/*!
# The cross product of nearly parallel edges.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float4[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float4 *edges) {
    size_t i = get_global_id(0);
    float3 a = edges[i].xyz;
    float3 b = (float3)(a.x, a.y, a.z + 0x1p-12f);
    float3 normal = cross(a, b); // here
    float area = 0.5f * length(normal);
    out[i] = area * (edges[i].w - 0.4f);
}
