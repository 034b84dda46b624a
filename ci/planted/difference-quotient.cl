/*!
# A derivative from a step that is too small.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 1 2
arg_in: 2 float 1e-4
!*/
float potential(float r) {
    float inverse = 1 / r;
    return inverse * inverse + 0.7f * exp(-r);
}

kernel void planted(global float *out, global const float *x, float h) {
    size_t i = get_global_id(0);
    float above = potential(x[i] + h);
    float below = potential(x[i] - h);
    float rise = above - below; // here
    out[i] = -rise / (2 * h);
}
