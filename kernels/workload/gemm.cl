/* C = alpha A B + beta C, for row-major A (m by k), B (k by n) and C (m by n) with padded rows. */

#define GEMM_ARGUMENTS                                                                                   \
    uint first, uint end, uint m, uint n, uint k, real alpha, global const real *a, uint lda,            \
        global const real *b, uint ldb, real beta, global real *c, uint ldc

/* As in the BLAS, C is not read if beta is zero. */
void finish(global real *c, real alpha, real sum, real beta) {
    if (beta == 0)
        *c = alpha * sum;
    else
        *c = alpha * sum + beta * *c;
}

/* A work-item for each element of C. */
kernel void gemm_naive(GEMM_ARGUMENTS) {
    const uint row = THIS_ITEM / n, column = THIS_ITEM % n;
    if (row >= m)
        return;
    real sum = 0;
    for (uint i = 0; i < k; i++)
        sum += a[row * lda + i] * b[i * ldb + column];
    finish(&c[row * ldc + column], alpha, sum, beta);
}

/* A work-group for each tile of C. Tiles of A and B pass through local memory. */
kernel void gemm_tiled(GEMM_ARGUMENTS) {
    local real a_tile[TILE][TILE], b_tile[TILE][TILE];
    const uint across = (n + TILE - 1) / TILE, y = get_local_id(0) / TILE, x = get_local_id(0) % TILE;
    const uint row = THIS_GROUP / across * TILE + y, column = THIS_GROUP % across * TILE + x;
    real sum = 0;
    for (uint start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * lda + start + x] : 0;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * ldb + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE); /* the tiles are loaded */
        for (uint i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE); /* the tiles are used up */
    }
    if (row < m && column < n)
        finish(&c[row * ldc + column], alpha, sum, beta);
}
