/*!
# A variance that rounding makes negative goes into a square root.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-3
arg_in: 1 buffer float[1024] uniform 3000 3000.5
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float sum = 0, squares = 0;
    for (int n = 0; n < 16; n++) {
        sum += x[16 * i + n];
        squares += x[16 * i + n] * x[16 * i + n];
    }
    float mean = sum / 16;
    float variance = squares / 16 - mean * mean; // here
    out[i] = (x[16 * i] - mean) / sqrt(variance);
}
