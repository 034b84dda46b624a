/* Moves vectors through the named address spaces. */

#define NAMED(space, pointer) (space POINTEE *)(pointer)

#define POINTEE T
#if HAS(load)
LOADS(load, T, OF_N(vload), NAMED)
#endif
#if HAS(store)
STORES(store, T, OF_N(vstore), NAMED)
#endif

#undef POINTEE
#define POINTEE half
#if HAS(load_half)
LOADS(load_half, ushort, OF_N(vload_half), NAMED)
#endif
#if HAS(store_half)
STORES(store_half, ushort, OF_N(vstore_half), NAMED)
#endif
#if HAS(load_aligned)
LOADS(load_aligned, ushort, OF_N(vloada_half), NAMED)
#endif
#if HAS(store_aligned)
STORES(store_aligned, ushort, OF_N(vstorea_half), NAMED)
#endif

#if HAS(strided_copy)
/* A group has `span` inputs, and twice as many outputs. It gathers `count` inputs into the first of those,
 * and scatters its first `count` inputs over the second half. */
kernel void strided_copy(global TN *out, global const TN *in, local TN *near, uint span, uint count, uint stride) {
    in += span * get_group_id(0);
    out += 2 * span * get_group_id(0);
    prefetch(in, (size_t)span);
    event_t event = async_work_group_strided_copy(near, in, count, stride, 0);
    event = async_work_group_copy(near + count, in, count, event);
    wait_group_events(1, &event);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = get_local_id(0); k < count; k += get_local_size(0))
        out[k] = near[k];
    event = async_work_group_strided_copy(out + span, near + count, count, stride, 0);
    wait_group_events(1, &event);
}
#endif

#if HAS(result_in_global)
kernel void result_in_global(global TN *reals, global OF_N(int) *wholes, global const TN *in,
                             local TN *near_reals, local OF_N(int) *near_wholes) {
    const size_t i = get_global_id(0);
    reals += 3 * i;
    wholes += 3 * i;
    STORE_SECOND_RESULTS(in[i], reals, wholes)
}
#endif

#if HAS(result_in_local)
kernel void result_in_local(global TN *reals, global OF_N(int) *wholes, global const TN *in, local TN *near_reals,
                            local OF_N(int) *near_wholes) {
    const size_t i = get_global_id(0);
    near_reals += 3 * get_local_id(0);
    near_wholes += 3 * get_local_id(0);
    STORE_SECOND_RESULTS(in[i], near_reals, near_wholes)
    for (int k = 0; k < 3; k++) {
        reals[3 * i + k] = near_reals[k];
        wholes[3 * i + k] = near_wholes[k];
    }
}
#endif
