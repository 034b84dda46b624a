/*!
# A native_ logarithm near 1, beside a native_ root.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 2e-6 rel
arg_in: 1 buffer float[64] uniform 1.001 1.01
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float spread = 4 + 1e-3f * native_sqrt(x[i]);
    float loss = native_log(x[i]); // here
    out[i] = loss / spread + 1e-4f * exp(-x[i]);
}
