/*!
# A product of probabilities becomes subnormal.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 0.075 0.085
!*/
kernel void planted(global float *out, global const float *p) {
    size_t i = get_global_id(0);
    float likelihood = 1;
    for (int n = 0; n < 40; n++) {
        float chance = 0.98f * p[(i + n) % 64] + 0.002f;
        likelihood *= chance; // here
    }
    out[i] = -log(likelihood) / 40;
}
