/* What an exhaustive sweep does on the device to spare transfers. The host checks both kernels' work. */

kernel void count_up(global uint *out, uint first) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[i] = first + (uint)i;
}

/* Each work-item compares its share of two buffers and vouches for it with the host's `token`, so that
 * a kernel that did not run vouches for nothing. `count` is in uint4. */
kernel void compare(global const uint4 *a, global const uint4 *b, uint count, global uint *votes, uint token) {
    local uint differs;
    if (get_local_id(0) == 0)
        differs = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 difference = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        difference |= a[i] ^ b[i];
    if (difference.x | difference.y | difference.z | difference.w)
        atomic_inc(&differs);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        votes[get_group_id(0)] = differs ? 0 : token;
}
