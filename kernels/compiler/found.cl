/* Kernels that `clgauge fuzz` found a driver to get wrong, shrunk. Some look odd,
 * but tidying them further hides their faults. Inputs and answers are in suite/compiler/found.c. */

#if HAS(barrier_switch)
/* A value is live across a barrier in one case of a switch. PoCL 7.1 aborts while it compiles this. */
kernel void barrier_switch(global short *out, global const short *in) {
    uint id = get_global_id(0);
    short value = 0, other = -1;
    switch (in[id]) {
    case 3:
        barrier(CLK_LOCAL_MEM_FENCE);
        break;
    case 0:
        value = other;
        break;
    }
    out[id] = value;
}
#endif

#if HAS(id_in_helper)
/* Under -cl-opt-disable PoCL 7.1 leaves get_local_id undefined, and cannot load the kernel. */
uint id_plus(uint value) {
    return get_local_id(0) + value;
}

kernel void id_in_helper(global uint *out) {
    out[0] = id_plus(5);
}
#endif

#if HAS(widened_mad_sat)
/* The product is known to be small, and the sum must still saturate. On PoCL 7.1 it wraps. */
kernel void widened_mad_sat(global long *out, global const long *in) {
    out[0] = mad_sat((long)(int)in[0], 6L, 9223372036854775807L);
}
#endif

#if HAS(wide_struct)
/* rusticl 22.3 crashes while it builds this. */
struct wide {
    int16 many[3];
    int4 few;
};

kernel void wide_struct(global int16 *out, global const int4 *in) {
    uint id = get_global_id(0);
    struct wide a = {{(int16)(7), (int16)(-4)}, (int4)(0)};
    struct wide b = {{(int16)(4), (int16)(8)}, in[id]};
    if (b.few.s3) {}
    out[id] = a.many[0];
}
#endif

#if HAS(partial_array)
/* An initializer for only a part of an array of vectors of three. rusticl 22.3 gives zeros. */
kernel void partial_array(global ulong3 *out) {
    uint id = get_global_id(0);
    ulong3 values[2] = {(ulong3)(9223372036854775807UL)};
    out[id] = values[0];
}
#endif

#if HAS(vector_and)
/* True is -1 in a vector. Oclgrind 21.10 gives 1. */
kernel void vector_and(global short8 *out, global const short8 *in) {
    uint id = get_global_id(0);
    out[id] = in[id] && (short8)((short)1);
}
#endif

#if HAS(masked_switch)
/* An optimizer narrows the selector to two bits. Oclgrind 21.10 then takes no case. */
kernel void masked_switch(global int *out, global const int *in) {
    uint id = get_global_id(0);
    int value = 6;
    switch (in[id] & 3) {
    case 1:
        value = 0;
        break;
    case 2:
        out[id] = 11;
    }
    do {
        if (value != 13)
            break;
    } while (0);
}
#endif
