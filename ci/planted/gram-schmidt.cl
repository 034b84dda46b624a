/*!
# What is left of a vector after a nearly parallel one is taken out.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float4[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float4 *v) {
    size_t i = get_global_id(0);
    float4 unit = normalize(v[i]);
    float4 other = v[i] * (float4)(1, 1.0005f, 0.9995f, 1.001f);
    float along = dot(other, unit);
    float4 rest = other - along * unit; // here
    out[i] = length(rest) / along;
}
