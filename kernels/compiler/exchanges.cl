/* Work-items pass values to each other, and keep their own across barriers. See group.cl. */

#if HAS(rotate_loop)
GROUP_KERNEL(rotate_loop, uint) {
    BEGIN_1D();
    uint mine = in[id];
    for (uint round = 0; round < rounds; round++) {
        scratch[id] = mine;
        SYNC();
        mine = MIX(mine, scratch[(id + 1) % size]);
        SYNC();
    }
    out[id] = mine;
}
#endif

#if HAS(global_fence)
/* The same through global memory. */
GROUP_KERNEL(global_fence, uint) {
    BEGIN_1D();
    out[id] = in[id];
    for (uint round = 0; round < rounds; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        uint next = out[(id + 1) % size];
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[id] = MIX(out[id], next);
    }
}
#endif

#if HAS(sort_steps)
/* The first rounds of an odd-even sort: a divergent branch before the barrier of a loop. */
GROUP_KERNEL(sort_steps, uint) {
    local uint keys[MOST_ITEMS];
    BEGIN_1D();
    keys[id] = in[id];
    SYNC();
    for (uint round = 0; round < rounds; round++) {
        if (id % 2 == round % 2 && id + 1 < size && keys[id] > keys[id + 1]) {
            uint larger = keys[id];
            keys[id] = keys[id + 1];
            keys[id + 1] = larger;
        }
        SYNC();
    }
    out[id] = keys[id];
}
#endif

#if HAS(async_copy)
GROUP_KERNEL(async_copy, uint) {
    BEGIN_1D();
    event_t copied = async_work_group_copy(scratch, in, size, 0);
    wait_group_events(1, &copied);
    SYNC();
    scratch[size + id] = scratch[size - 1 - id];
    SYNC();
    copied = async_work_group_copy(out, (local const uint *)scratch + size, size, 0);
    wait_group_events(1, &copied);
}
#endif

#if HAS(live_values)
/* Values of many types, made before the barriers and used after them. The input is overwritten in local
 * memory, so that none can be made again. */
GROUP_KERNEL(live_values, uint) {
    BEGIN_1D();
    scratch[size - 1 - id] = in[size - 1 - id];
    SYNC();
    const uint seed = scratch[id];
    const uchar byte = seed >> 8;
    const ushort word = seed >> 12;
    const bool odd = seed & 1;
    const float number = seed >> 20;
    const uint3 triple = (uint3)(seed, seed >> 1, seed >> 2);
    const uint8 wide = (uint8)(1, 2, 3, 4, 5, 6, 7, 8) * seed;
    global const uint *pointer = in + seed % count;
    SYNC();
    scratch[size - 1 - id] = byte;
    SYNC();
    uint result = MIX(scratch[id], word);
    result = MIX(result, odd ? triple.y : triple.z);
    result = MIX(result, (uint)number);
    result = MIX(result, wide.s2 ^ wide.s7);
    out[id] = MIX(result, *pointer);
}
#endif

#if HAS(live_array)
/* A private array with run-time indices, alive around a loop of barriers. */
GROUP_KERNEL(live_array, uint) {
    BEGIN_1D();
    uint kept[5];
    for (uint k = 0; k < 5; k++)
        kept[k] = in[id] >> k;
    for (uint round = 0; round < rounds; round++) {
        scratch[id] = kept[(id + round) % 5];
        SYNC();
        kept[round % 5] += scratch[size - 1 - id];
        SYNC();
    }
    uint result = 0;
    for (uint k = 0; k < 5; k++)
        result = MIX(result, kept[k]);
    out[id] = result;
}
#endif

#if HAS(transpose)
/* Written row by row and read column by column, in a group of two or three dimensions. */
GROUP_KERNEL(transpose, uint) {
    const uint x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    scratch[ITEM] = in[GROUP * count + ITEM];
    SYNC();
    out[GROUP * ITEMS + ITEM] = scratch[z + get_local_size(2) * (y + get_local_size(1) * x)];
}
#endif

#if HAS(tile_product)
/* As in a tiled matrix product: load two tiles, then loop along a row and a column of them. */
GROUP_KERNEL(tile_product, uint) {
    local uint left[MOST_ITEMS], right[MOST_ITEMS];
    const uint width = get_local_size(0), height = get_local_size(1), x = get_local_id(0), y = get_local_id(1);
    const uint layer = get_local_id(2) * width * height;
    in += GROUP * count;
    uint sum = 0;
    for (uint round = 0; round < rounds; round++) {
        left[ITEM] = in[ITEM + round % 3 * ITEMS];
        right[ITEM] = in[ITEM + 1] + round;
        SYNC();
        for (uint k = 0; k < min(min(width, height), 8u); k++)
            sum += left[layer + y * width + k] * right[layer + k * width + x];
        SYNC();
    }
    out[GROUP * ITEMS + ITEM] = sum;
}
#endif
