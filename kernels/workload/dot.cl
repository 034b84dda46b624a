/* The dot product of each block of GROUP * SHARE elements. The host adds up the blocks by a second launch,
 * against a vector of ones. */
kernel void dot_blocks(uint first, uint end, global const real *x, global const real *y, uint n,
                       global real *out) {
    local real sums[GROUP];
    const uint start = THIS_GROUP * GROUP * SHARE, stop = min(n, start + GROUP * SHARE);
    real sum = 0;
    for (uint i = start + get_local_id(0); i < stop; i += GROUP)
        sum += x[i] * y[i];
    sum = group_sum(sum, sums);
    if (get_local_id(0) == 0)
        out[THIS_GROUP] = sum;
}
