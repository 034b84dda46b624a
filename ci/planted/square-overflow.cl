/*!
# A square overflows, though the length would fit.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1e10 2e10
arg_in: 2 buffer float[64] uniform 1e3 2e3
!*/
kernel void planted(global float *out, global const float *x, global const float *y) {
    size_t i = get_global_id(0);
    float across = x[i] * 3.086e10f;
    float up = y[i] * 1.496e8f;
    float squares = across * across + up * up; // here
    out[i] = sqrt(squares) / 9.461e12f;
}
