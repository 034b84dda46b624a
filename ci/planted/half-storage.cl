/*!
# A value passes through a half on its way.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1 2
arg_in: 2 buffer half[64] repeat 0
!*/
kernel void planted(global float *out, global const float *x, global half *store) {
    size_t i = get_global_id(0);
    float lit = pow(x[i], 2.2f) * 0.8f;
    vstore_half(lit, i, store); // here
    float mapped = vload_half(i, store) / (1 + lit);
    out[i] = mapped - 0.1f * x[i];
}
