/* More kernels like those of found.cl. */

#if HAS(local_atomic_max)
/* The comparison is unsigned. Intel's CPU driver keeps the 5. */
kernel void local_atomic_max(global uint *out, global const uint *in) {
    uint id = get_global_id(0);
    local uint box[2];
    box[0] = 5u;
    atomic_max(&box[id], ~in[id]);
    out[id] = box[0];
}
#endif

#if HAS(literal_mask)
/* Only the low bits of a mask count. Intel's CPU driver gives zeros. */
kernel void literal_mask(global short4 *out) {
    out[get_global_id(0)] = shuffle((short8)((short)-6341), (ushort4)((ushort)10));
}
#endif

#if HAS(returned_vector)
/* Intel's CPU driver loses a vector of three that a called function returns to 16 work-items. */
__attribute__((noinline)) uint3 spread_id(void) {
    return (uint3)((uint)get_local_id(0));
}

kernel void returned_vector(global uint *out) {
    uint id = get_global_id(0);
    uint3 ids = spread_id();
    out[id] = ids.s1 - id + 9;
}
#endif

#if HAS(widened_compare)
/* rusticl 22.3 finds that -4 is not less than 9. */
kernel void widened_compare(global int *out, global const int *in) {
    uint id = get_global_id(0);
    out[id] = (long)in[id] < 9L;
}
#endif

#if HAS(char_choice)
/* rusticl 22.3 crashes while it compiles this. */
kernel void char_choice(global char *out, global const char *in) {
    uint id = get_global_id(0);
    out[id] = (char)(in[id] == (char)5 ? (char)0 : in[id]);
}
#endif

#if HAS(array_past_barrier)
/* Under -cl-opt-disable PoCL 7.1 gets this wrong for four work-items. */
kernel void array_past_barrier(global long *out, global const long *in) {
    uint id = get_global_id(0);
    long values[3] = {6L, 2147483649L};
    barrier(CLK_LOCAL_MEM_FENCE);
    values[0] = values[0] * -1L;
    if (in[id])
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[id] = values[0];
}
#endif
