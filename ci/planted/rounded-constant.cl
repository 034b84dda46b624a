/*!
# A decay constant that float cannot hold, applied many times.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *start) {
    size_t i = get_global_id(0);
    const float keep = 0.99993f; // here
    float level = start[i] * 1.3f;
    for (int n = 0; n < 20000; n++)
        level *= keep;
    out[i] = level + 0.01f * start[i];
}
