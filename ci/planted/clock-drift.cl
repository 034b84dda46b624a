/*!
# Time kept by adding a step.
[test]
name: planted
global_size: 16 0 0
arg_out: 0 buffer float[16] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[16] uniform 0.001 0.002
!*/
kernel void planted(global float *out, global const float *step) {
    size_t i = get_global_id(0);
    float time = 0, heat = 0;
    for (int n = 0; n < 20000; n++) {
        time += step[i]; // here
        heat = 0.9f * heat + 0.1f * time;
    }
    out[i] = sqrt(heat) + 0.5f * time;
}
