/*!
# A cancellation in a function that is called from a loop.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[512] uniform 0.001 0.002
!*/
float absorbed(float depth) {
    float passed = exp(-depth);
    return 1 - passed; // here
}

kernel void planted(global float *out, global const float *optical_depth) {
    size_t i = get_global_id(0);
    float light = 0, weight = 1;
    for (int layer = 0; layer < 8; layer++) {
        light += weight * absorbed(optical_depth[8 * i + layer] * 0.1f);
        weight *= 0.9f;
    }
    out[i] = light / 8;
}
