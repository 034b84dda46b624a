/*!
# A work-group sum whose serial part is long. Its tree is harmless.
[test]
name: planted
global_size: 64 0 0
local_size: 8 0 0
arg_out: 0 buffer float[8] oracle tolerance 2e-6 rel
arg_in: 1 buffer float[64] uniform 0.1 0.2
!*/
kernel void planted(global float *out, global const float *x) {
    local float part[8];
    size_t me = get_local_id(0);
    float mine = 0;
    for (int n = 0; n < 4000; n++)
        mine += 1.1f * x[get_global_id(0)]; // here
    part[me] = mine;
    for (int gap = 4; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            part[me] += part[me + gap];
    }
    if (me == 0)
        out[get_group_id(0)] = part[0] / 32000;
}
