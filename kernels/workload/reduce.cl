/* Four ways to add up x[0] to x[n - 1]. */

/* One work-item, left to right. A step adds STRETCH terms to what the steps before it left. */
kernel void sum_sequential(uint first, uint end, global const real *x, uint n, global real *out) {
    const uint stop = min(n, end * STRETCH);
    real total = first ? out[0] : 0;
#pragma unroll 16 /* lets a GPU's loads overlap */
    for (uint i = first * STRETCH; i < stop; i++)
        total += x[i];
    out[0] = total;
}

/* The sum of a block of GROUP * SHARE terms, for work-item 0. */
real block_sum(global const real *x, uint n, uint block, local real *sums) {
    const uint start = block * GROUP * SHARE, stop = min(n, start + GROUP * SHARE);
    real sum = 0;
    for (uint i = start + get_local_id(0); i < stop; i += GROUP)
        sum += x[i];
    return group_sum(sum, sums);
}

/* One sum a block. The host launches it again on those sums, until one is left. */
kernel void sum_tree(uint first, uint end, global const real *x, uint n, global real *out) {
    local real sums[GROUP];
    const real sum = block_sum(x, n, THIS_GROUP, sums);
    if (get_local_id(0) == 0)
        out[THIS_GROUP] = sum;
}

/* One sum for each SHARE terms, with the rounding error of every addition recovered by Knuth's two-sum.
 * Launched again like sum_tree. */
kernel void sum_compensated(uint first, uint end, global const real *x, uint n, global real *out) {
    const uint start = THIS_ITEM * SHARE, stop = min(n, start + SHARE);
    if (start >= n)
        return;
    real sum = 0, lost = 0;
    for (uint i = start; i < stop; i++) {
        const real next = sum + x[i], taken = next - sum;
        lost += (sum - (next - taken)) + (x[i] - taken);
        sum = next;
    }
    out[THIS_ITEM] = sum + lost;
}

#if REAL_BITS == 32
#define WORD uint
#define COMPARE_AND_SWAP atomic_cmpxchg
#elif defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define WORD ulong
#define COMPARE_AND_SWAP atom_cmpxchg
#endif

#ifdef WORD
/* Each group adds its block's sum to out[0], which starts at zero. It notes in `found` what it added to, from
 * which the host learns the order of arrival. */
kernel void sum_atomic(uint first, uint end, global const real *x, uint n, global real *out,
                       global real *found) {
    local real sums[GROUP];
    const real sum = block_sum(x, n, THIS_GROUP, sums);
    if (get_local_id(0) == 0) {
        WORD expected, seen = 0;
        do {
            expected = seen;
            const real total = JOIN(as_, real)(expected) + sum;
            seen = COMPARE_AND_SWAP((volatile global WORD *)out, expected, JOIN(as_, WORD)(total));
        } while (seen != expected);
        found[THIS_GROUP] = JOIN(as_, real)(seen);
    }
}
#endif
