/*!
# The determinant of a nearly singular 2 x 2 system.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 1 2
arg_in: 2 buffer float[64] uniform 3 4
!*/
kernel void planted(global float *out, global const float *u, global const float *v) {
    size_t i = get_global_id(0);
    float a = u[i], b = v[i];
    float c = 1.7f * a;
    float d = 1.7002f * b;
    float determinant = a * d - b * c; // here
    float top = 5 * d - 1 * b;
    out[i] = top / determinant;
}
