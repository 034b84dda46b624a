/*!
# A factor near 1 is rounded once, and then applied many times.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 0.01 0.05
!*/
kernel void planted(global float *out, global const float *rate) {
    size_t i = get_global_id(0);
    float hourly = rate[i] / 8760;
    float factor = 1 + hourly; // here
    float balance = 1000;
    for (int n = 0; n < 8760; n++)
        balance *= factor;
    out[i] = balance * 0.98f - 5;
}
