/* The 32-bit atomics, used so that no answer depends on the order of the work-items. See group.cl.
 * The shared words after the outputs start as SHARED_START, and so do the local ones here. */

#define SHARED_START 0x40000000u

#define APPLY_ALL(space, words, value) \
    do { \
        atomic_add(&(words)[0], value); \
        atomic_sub(&(words)[1], value); \
        atomic_inc(&(words)[2]); \
        atomic_dec(&(words)[3]); \
        atomic_min(&(words)[4], value); \
        atomic_max(&(words)[5], value); \
        atomic_min((volatile space int *)&(words)[6], as_int(value)); \
        atomic_max((volatile space int *)&(words)[7], as_int(value)); \
        atomic_and(&(words)[8], ~(1u << (value) % 31)); \
        atomic_or(&(words)[9], 1u << (value) % 29); \
        atomic_xor(&(words)[10], value); \
    } while (0)

#if HAS(atomic_local)
GROUP_KERNEL(atomic_local, uint) {
    local uint words[11];
    BEGIN_1D();
    for (uint k = id; k < 11; k += size)
        words[k] = SHARED_START;
    SYNC();
    const uint value = in[id];
    APPLY_ALL(local, words, value);
    SYNC();
    uint result = 0;
    for (uint k = 0; k < 11; k++)
        result = MIX(result, words[k]);
    out[id] = result;
}
#endif

#if HAS(atomic_global)
GROUP_KERNEL(atomic_global, uint) {
    global uint *shared = out + get_global_size(0);
    const uint value = in[get_group_id(0) * count + get_local_id(0)];
    APPLY_ALL(global, shared, value);
}
#endif

#if HAS(atomic_ticket)
/* What atomics return: each ticket is drawn once, and a chain of exchanges loses no value. */
GROUP_KERNEL(atomic_ticket, uint) {
    local uint next, held, returned;
    BEGIN_1D();
    scratch[id] = 0;
    if (id == 0)
        next = held = returned = 0;
    SYNC();
    const uint ticket = atomic_inc(&next);
    atomic_add(&scratch[ticket % size], ticket);
    atomic_add(&returned, atomic_xchg(&held, in[id]));
    SYNC();
    out[id] = scratch[id] + returned + held;
}
#endif

#if HAS(atomic_retry)
/* Adding by compare-and-exchange. A work-item tries again only if another has succeeded, so it needs no more
 * tries than there are work-items, and waits for none. */
GROUP_KERNEL(atomic_retry, uint) {
    local uint total;
    global uint *shared = out + get_global_size(0);
    BEGIN_1D();
    if (id == 0)
        total = 0;
    SYNC();
    for (uint seen = 0, tries = 0; tries <= size; tries++) {
        const uint expected = seen;
        seen = atomic_cmpxchg(&total, expected, expected + in[id]);
        if (seen == expected)
            break;
    }
    SYNC();
    out[id] = total;
    for (uint seen = 0, tries = 0; id == 0 && tries <= get_num_groups(0); tries++) {
        const uint expected = seen;
        seen = atomic_cmpxchg(shared, expected, expected + total);
        if (seen == expected)
            break;
    }
}
#endif

#if HAS(histogram)
/* Counted in local memory, then merged into the shared words. */
GROUP_KERNEL(histogram, uint) {
    local uint bins[16];
    global uint *shared = out + get_global_size(0);
    BEGIN_1D();
    for (uint k = id; k < 16; k += size)
        bins[k] = 0;
    SYNC();
    for (uint k = id; k < count; k += size)
        atomic_inc(&bins[in[k] % 16]);
    SYNC();
    for (uint k = id; k < 16; k += size)
        atomic_add(&shared[k], bins[k]);
}
#endif
