/* The last six levels of a tree sum, one sum a work-group. */

/* As much GPU code has it: without barriers, on the assumption that 32 work-items move in step. */
kernel void tail_unfenced(uint first, uint end, global const real *x, global real *out) {
    volatile local real sums[GROUP];
    const uint me = get_local_id(0);
    sums[me] = x[THIS_ITEM];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 32) {
        sums[me] += sums[me + 32];
        sums[me] += sums[me + 16];
        sums[me] += sums[me + 8];
        sums[me] += sums[me + 4];
        sums[me] += sums[me + 2];
        sums[me] += sums[me + 1];
    }
    if (me == 0)
        out[THIS_GROUP] = sums[0];
}

kernel void tail_fenced(uint first, uint end, global const real *x, global real *out) {
    local real sums[GROUP];
    const real sum = group_sum(x[THIS_ITEM], sums);
    if (get_local_id(0) == 0)
        out[THIS_GROUP] = sum;
}
