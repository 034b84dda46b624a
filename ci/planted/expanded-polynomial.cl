/*!
# (x - 1)^4, multiplied out and evaluated near 1.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 1.05 1.1
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float t = x[i];
    float p = t - 4;
    p = p * t + 6;
    p = p * t - 4;
    p = p * t + 1; // here
    out[i] = p * exp(-t);
}
