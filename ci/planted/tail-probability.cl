/*!
# A far tail as 1 less the distribution function.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 13 14
!*/
kernel void planted(global float *out, global const float *score) {
    size_t i = get_global_id(0);
    float z = (score[i] - 6) / 2;
    float below = 0.5f * (1 + erf(z * M_SQRT1_2_F));
    float above = 1 - below; // here
    out[i] = 1e6f * above;
}
