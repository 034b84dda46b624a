/*!
# Small steps are added to a large position, and mostly lost.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-6 rel
arg_in: 1 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *speed) {
    size_t i = get_global_id(0);
    float position = 4000, velocity = speed[i];
    for (int n = 0; n < 500; n++) {
        float drag = 0.02f * velocity * velocity;
        velocity -= drag * 0.001f;
        position += velocity * 0.001f; // here
    }
    out[i] = 1 / position;
}
