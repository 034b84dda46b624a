/*!
# The small root of a quadratic, where b is much larger than a and c.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 300 400
arg_in: 2 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *b, global const float *c) {
    size_t i = get_global_id(0);
    float a = 1.5f - 0.3f * c[i];
    float discriminant = b[i] * b[i] - 4 * a * c[i];
    float root = sqrt(discriminant);
    float top = root - b[i]; // here
    out[i] = top / (2 * a);
}
