/*!
# A sum of many small positive terms.
[test]
name: planted
global_size: 8 0 0
arg_out: 0 buffer float[8] oracle tolerance 1e-6 rel
arg_in: 1 buffer float[8] uniform 1 2
!*/
kernel void planted(global float *out, global const float *scale) {
    size_t i = get_global_id(0);
    float step = scale[i] / 200000;
    float total = 0;
    for (int n = 0; n < 200000; n++) {
        float x = step * n;
        float height = 1 / (1 + x * x);
        total += height * step; // here
    }
    out[i] = 4 * total - 0.1f;
}
