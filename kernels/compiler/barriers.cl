/* Barriers beside control flow that differs from one work-item to the next. All work-items still meet every
 * barrier, and in the same turn of its loop. See group.cl. */

#if HAS(guarded_barrier)
/* Each work-item leaves the loop at a turn of its own, but only the first two turns have the barrier. */
GROUP_KERNEL(guarded_barrier, uint) {
    BEGIN_1D();
    uint mine = in[id];
    scratch[id] = mine;
    for (uint turn = 0; turn < 2 + id % 8; turn++) {
        mine += turn;
        if (turn < 2) {
            SYNC();
            mine = MIX(mine, scratch[(id + 1) % size]);
        }
    }
    out[id] = mine;
}
#endif

#if HAS(guarded_rounds)
/* The same with lengths that the compiler cannot know, a break, and values that change hands in each turn. */
GROUP_KERNEL(guarded_rounds, uint) {
    BEGIN_1D();
    uint mine = in[id];
    const uint length = rounds + in[id + size] % 4;
    for (uint turn = 0; turn < 16; turn++) {
        if (turn < rounds)
            PASS(mine);
        if (turn >= length)
            break;
        mine += turn;
    }
    out[id] = mine;
}
#endif

#if HAS(unentered_loop)
/* A loop without an exit stands before a barrier. `rounds` is small, so no work-item enters it. */
GROUP_KERNEL(unentered_loop, uint) {
    BEGIN_1D();
    scratch[id] = in[id];
    if (id == 1) {
        if (rounds > 100) {
            for (;;) {
            }
        }
    }
    SYNC();
    out[id] = scratch[size - 1 - id];
}
#endif

#if HAS(unentered_barrier)
/* Barriers in loops that no work-item enters, each for a reason of its own, and then one that all meet. */
GROUP_KERNEL(unentered_barrier, uint) {
    BEGIN_1D();
    uint mine = in[id];
    for (uint turn = count + id; turn < size; turn++)
        PASS(mine);
    while (rounds > 100 + mine % 2)
        PASS(mine);
    scratch[id] = mine;
    SYNC();
    out[id] = scratch[size - 1 - id];
}
#endif

#if HAS(reused_local)
/* Two values change hands through one array. The first must be kept: it cannot be read again. */
GROUP_KERNEL(reused_local, uint) {
    local uint box[MOST_ITEMS];
    BEGIN_1D();
    box[id] = in[id];
    SYNC();
    const uint first = box[size - 1 - id];
    SYNC();
    box[id] = in[id + size];
    SYNC();
    out[id] = MIX(first, box[size - 1 - id]);
}
#endif
