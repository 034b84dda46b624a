/*!
# exp(x) - 1 for a small rate.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 0.01 0.05
arg_in: 2 buffer float[64] uniform 100 900
!*/
kernel void planted(global float *out, global const float *rate, global const float *principal) {
    size_t i = get_global_id(0);
    float daily = rate[i] / 365;
    float growth = exp(daily);
    float net = principal[i] - 12.5f;
    float interest = net * (growth - 1); // here
    out[i] = interest * 0.75f;
}
