/*!
# The difference of two nearby square roots.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1e5 2e5
arg_in: 2 buffer float[64] uniform 1 2
!*/
kernel void planted(global float *out, global const float *height, global const float *drop) {
    size_t i = get_global_id(0);
    float fast = sqrt(2 * 9.81f * (height[i] + drop[i]));
    float slow = sqrt(2 * 9.81f * height[i]);
    float drag = 1 - 0.02f * drop[i];
    float gain = fast - slow; // here
    out[i] = gain * drag;
}
