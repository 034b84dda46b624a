/* Barriers under control flow that is the same for a whole group, and loops without barriers. See group.cl. */

#if HAS(barrier_if)
/* In both arms of a branch, in one arm only, and after a return that whole groups take. */
GROUP_KERNEL(barrier_if, uint) {
    BEGIN_1D();
    uint mine = in[id];
    if (get_group_id(0) % 2 == 0) {
        PASS(mine);
    } else {
        mine ^= id;
        PASS(mine);
        mine += 7;
    }
    out[id] = mine;
    if (get_group_id(0) % 3 == 2)
        return;
    if (rounds > 1)
        PASS(mine);
    if (id % 2 == 0)
        out[id] = mine;
}
#endif

#if HAS(barrier_nest)
/* In nested loops, which are left by break and continue. */
GROUP_KERNEL(barrier_nest, uint) {
    BEGIN_1D();
    uint mine = in[id];
    for (uint outer = 0; outer < rounds; outer++) {
        if (outer == 1)
            continue;
        for (uint inner = 0; inner <= outer; inner++) {
            PASS(mine);
            if (inner == get_group_id(0))
                break;
        }
        mine += outer;
    }
    out[id] = mine;
}
#endif

#if HAS(barrier_call)
uint pass_on(local uint *scratch, uint mine) {
    const uint id = get_local_id(0), size = get_local_size(0);
    PASS(mine);
    return mine;
}

/* In a function with several callers, one of them in a switch. */
GROUP_KERNEL(barrier_call, uint) {
    BEGIN_1D();
    uint mine = pass_on(scratch, in[id]);
    switch ((get_group_id(0) + rounds) % 3) {
    case 0:
        mine = pass_on(scratch, mine + 1);
        break;
    case 1:
        mine = ~mine;
        break;
    }
    out[id] = mine;
}
#endif

#if HAS(barrier_while)
/* A loop that runs until a flag in local memory says that all values have reached 0: at most 8 times. */
GROUP_KERNEL(barrier_while, uint) {
    local uint busy;
    BEGIN_1D();
    uint mine = in[id] >> (in[id] & 31), steps = 0;
    for (bool again = true; again && steps < 100; steps++) {
        if (id == 0)
            busy = 0;
        SYNC();
        mine >>= 4;
        if (mine)
            atomic_or(&busy, 1);
        SYNC();
        again = busy;
        SYNC();
    }
    out[id] = steps;
}
#endif

#if HAS(ragged_loop)
/* Between the barriers of a loop, another whose length differs from one work-item to the next. */
GROUP_KERNEL(ragged_loop, uint) {
    BEGIN_1D();
    uint mine = in[id];
    for (uint round = 0; round < rounds; round++) {
        for (uint k = 0, length = in[id + size] % 7; k < length; k++) {
            if ((mine & 7) == k)
                break;
            mine = MIX(mine, k);
        }
        PASS(mine);
    }
    out[id] = mine;
}
#endif

#if HAS(long_loop)
/* A recurrence without a closed form. One work-item takes rounds * 2^15 steps. */
GROUP_KERNEL(long_loop, uint) {
    BEGIN_1D();
    uint state = in[id];
    const uint steps = get_global_id(0) == size - 1 ? rounds << 15 : rounds;
    for (uint k = 0; k < steps; k++)
        state = MIX(state >> 3, state ^ k);
    out[id] = state;
}
#endif

#if HAS(counted_loops)
/* Loops that an optimiser replaces by formulas or vectorises: sums of powers, a counter that wraps, one that
 * counts down in threes, and a search. */
GROUP_KERNEL(counted_loops, uint) {
    BEGIN_1D();
    const uint length = in[id] % 40;
    uint squares = 0, wrapped = 0, down = 0, found = 0;
    for (uint k = 0; k < length; k++)
        squares += k * k + in[id + size] * k;
    for (uchar k = 240; k != (uchar)(240 + length); k++)
        wrapped += k;
    for (int k = length; k >= -4; k -= 3)
        down += k;
    while (found < count && found < 20 && in[found] % 8 != id % 8)
        found++;
    out[id] = MIX(MIX(MIX(squares, wrapped), down), found);
}
#endif
