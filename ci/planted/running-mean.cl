/*!
# A running mean, whose updates become smaller than its last digit.
[test]
name: planted
global_size: 16 0 0
arg_out: 0 buffer float[16] oracle tolerance 2e-6 rel
arg_in: 1 buffer float[16] uniform 1 2
!*/
kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float mean = 0;
    for (int n = 1; n <= 50000; n++) {
        float sample = 50 + x[(i + n) % 16] + n * 1e-6f;
        float pull = (sample - mean) / n;
        mean += pull; // here
    }
    out[i] = mean * 1.8f + 32;
}
