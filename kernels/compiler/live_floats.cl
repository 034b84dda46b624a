/* Floating-point values that are made before a barrier and used after it, one for each way to make one.
 * suite/compiler/live_floats.c has the same list. The inputs are small whole numbers, so nothing rounds.
 *
 * Each value is also stored before the barrier, so that the compiler cannot put off making it. */

#define VALUES(DO) \
    DO(0, x) \
    DO(1, -x) \
    DO(2, x + y) \
    DO(3, x - y) \
    DO(4, x * y) \
    DO(5, -(x * y)) \
    DO(6, x * y + x) \
    DO(7, fabs(x)) \
    DO(8, fmax(x, y)) \
    DO(9, x < y ? x : -y) \
    DO(10, (TN)(T)(id % 64)) \
    DO(11, -(TN)(T)(id % 64 + 1)) \
    DO(12, same * same)

#define MAKE(k, expression) \
    const TN value##k = expression; \
    out[2 * k * all + me] = value##k;
#define USE(k, expression) out[(2 * k + 1) * all + me] = value##k;

#if HAS(live_floats)
kernel void live_floats(global TN *out, global const TN *in) {
    const uint id = get_local_id(0), me = get_global_id(0), all = get_global_size(0);
    const TN x = in[me], y = in[all + me], same = in[get_group_id(0)];
    VALUES(MAKE)
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    VALUES(USE)
}
#endif
