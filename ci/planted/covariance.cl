/*!
# A one-pass covariance of data with a large mean.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[4096] uniform 200 210
!*/
kernel void planted(global float *out, global const float *series) {
    size_t i = get_global_id(0);
    float sx = 0, sy = 0, sxy = 0;
    for (int t = 0; t < 64; t++) {
        float x = series[64 * i + t];
        float y = 0.8f * x + 0.1f * t;
        sx += x;
        sy += y;
        sxy += x * y;
    }
    float centred = sxy - sx * sy / 64; // here
    out[i] = centred / 63;
}
