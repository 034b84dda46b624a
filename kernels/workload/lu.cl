/* LU factorisation of a row-major n by n matrix, in place. A step eliminates one column. */

/* One work-item, no pivoting. */
kernel void lu_serial(uint first, uint end, global real *a, uint n) {
    for (uint k = first; k < end; k++) {
        for (uint i = k + 1; i < n; i++) {
            const real factor = a[i * n + k] / a[k * n + k];
            a[i * n + k] = factor;
            for (uint j = k + 1; j < n; j++)
                a[i * n + j] = a[i * n + j] - factor * a[k * n + j];
        }
    }
}

/* One work-group, partial pivoting. Step k swaps rows k and pivots[k]. */
kernel void lu_pivoted(uint first, uint end, global real *a, uint n, global uint *pivots) {
    const uint me = get_local_id(0);
    for (uint k = first; k < end; k++) {
        uint best = k;
        for (uint i = k + 1; i < n; i++)
            best = fabs(a[i * n + k]) > fabs(a[best * n + k]) ? i : best;
        const real pivot = a[best * n + k];
        if (me == 0)
            pivots[k] = best;
        barrier(CLK_GLOBAL_MEM_FENCE); /* all have seen the column */
        for (uint j = me; j < n; j += GROUP) {
            const real held = a[k * n + j];
            a[k * n + j] = a[best * n + j];
            a[best * n + j] = held;
        }
        barrier(CLK_GLOBAL_MEM_FENCE); /* the rows are swapped */
        for (uint row = k + 1 + me; row < n; row += GROUP) {
            const real factor = a[row * n + k] / pivot;
            a[row * n + k] = factor;
            for (uint j = k + 1; j < n; j++)
                a[row * n + j] = a[row * n + j] - factor * a[k * n + j];
        }
        barrier(CLK_GLOBAL_MEM_FENCE); /* the column is eliminated */
    }
}
