/*!
# Heron's formula on a thin triangle.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1.00001 1.0001
arg_in: 2 buffer float[64] uniform 1.00001 1.0001
!*/
kernel void planted(global float *out, global const float *b, global const float *c) {
    size_t i = get_global_id(0);
    float a = 2;
    float s = (a + b[i] + c[i]) / 2;
    float from_a = s - a; // here
    float from_b = s - b[i];
    float from_c = s - c[i];
    out[i] = sqrt(s * from_a * from_b * from_c);
}
