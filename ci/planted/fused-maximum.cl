/*!
# A scaled value less its own scaled copy, which is zero unless fused.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1e5 2e5
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float scale = 1.4427f;
    float largest = fmax(x[i] * scale, 1);
    float offset = 0.3f * scale + 0.2f;
    float shifted = x[i] * scale - largest; // here
    out[i] = exp2(shifted) * offset;
}
