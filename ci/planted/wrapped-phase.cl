/*!
# The fractional part of a large number.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4
arg_in: 1 buffer float[64] uniform 20000 30000
!*/
kernel void planted(global float *out, global const float *position) {
    size_t i = get_global_id(0);
    float turns = position[i] * 0.731f;
    float part = turns - floor(turns); // here
    float eased = part * part * (3 - 2 * part);
    out[i] = 0.2f + 0.8f * eased;
}
