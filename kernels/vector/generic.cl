/* Generic pointers, of OpenCL C 2.0. */

#if HAS(load_generic) || HAS(store_generic)
__attribute__((noinline)) T *without_space(const T *pointer) {
    return (T *)pointer;
}
#define GENERIC(space, pointer) without_space(pointer)
#define POINTEE T
#endif

#if HAS(load_generic)
LOADS(load_generic, T, OF_N(vload), GENERIC)
#endif
#if HAS(store_generic)
STORES(store_generic, T, OF_N(vstore), GENERIC)
#endif

#if HAS(result_in_generic)
/* The work-items take turns at global, local and private memory. */
kernel void result_in_generic(global TN *reals, global OF_N(int) *wholes, global const TN *in, local TN *near_reals,
                              local OF_N(int) *near_wholes) {
    const size_t i = get_global_id(0), near = 3 * get_local_id(0);
    TN own_reals[3], *some_reals = own_reals;
    OF_N(int) own_wholes[3], *some_wholes = own_wholes;
    if (i % 3 == 0) {
        some_reals = reals + 3 * i;
        some_wholes = wholes + 3 * i;
    } else if (i % 3 == 1) {
        some_reals = near_reals + near;
        some_wholes = near_wholes + near;
    }
    STORE_SECOND_RESULTS(in[i], some_reals, some_wholes)
    for (int k = 0; k < 3; k++) {
        reals[3 * i + k] = some_reals[k];
        wholes[3 * i + k] = some_wholes[k];
    }
}
#endif

#if HAS(generic_space)
/* A cast to a pointer's own space must give it back. Where the spaces are one memory, the others may too. */
kernel void generic_space(global T *out, local T *near) {
    const size_t i = get_global_id(0);
    T own = 0, *some = &own;
    if (i % 3 == 0)
        some = out + i;
    else if (i % 3 == 1)
        some = near + get_local_id(0);
    *some = 7;
    out[i] = i % 3 == 0   ? to_global(some) == out + i && out[i] == 7
             : i % 3 == 1 ? to_local(some) == near + get_local_id(0) && near[get_local_id(0)] == 7
                          : to_private(some) == &own && own == 7;
}
#endif
