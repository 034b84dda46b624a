/*!
# A native_ sine, beside a native_ call that does no harm.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 2e-6 rel
arg_in: 1 buffer float[64] uniform 3.1 3.14
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float fade = 1 + 1e-4f * native_exp(-x[i]);
    float wave = native_sin(x[i]); // here
    float tilt = cos(0.1f * x[i]);
    out[i] = fade * wave * tilt;
}
