/* Reductions and scans in local memory, in the shapes that people write. See group.cl. */

#if HAS(max_tree)
/* Neighbours first, with the work-item functions called wherever they are needed. */
GROUP_KERNEL(max_tree, float) {
    local float partial[MOST_ITEMS];
    in += get_group_id(0) * count;
    float top = -MAXFLOAT;
    for (uint k = get_local_id(0); k < count; k += get_local_size(0))
        top = max(top, in[k]);
    partial[get_local_id(0)] = top;
    SYNC();
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        if (get_local_id(0) + reach < get_local_size(0) && get_local_id(0) % (2 * reach) == 0)
            partial[get_local_id(0)] = max(partial[get_local_id(0)], partial[get_local_id(0) + reach]);
        SYNC();
    }
    if (get_local_id(0) == 0)
        out[get_global_id(0)] = partial[0];
}
#endif

#if HAS(sum_halving)
/* The upper half is added onto the lower. */
GROUP_KERNEL(sum_halving, uint) {
    BEGIN_1D();
    uint sum = 0;
    for (uint k = id; k < count; k += size)
        sum += in[k];
    scratch[id] = sum;
    SYNC();
    for (uint left = size; left > 1; left = (left + 1) / 2) {
        if (id < left / 2)
            scratch[id] += scratch[id + (left + 1) / 2];
        SYNC();
    }
    if (id == 0)
        out[0] = scratch[0];
}
#endif

#if HAS(sum_strided)
/* The first work-items do the work, the barrier opens the loop, and all read the result. */
GROUP_KERNEL(sum_strided, float) {
    local float partial[MOST_ITEMS];
    BEGIN_1D();
    partial[id] = in[id];
    for (uint stride = 1; stride < size; stride <<= 1) {
        SYNC();
        uint at = 2 * stride * id;
        if (at + stride < size)
            partial[at] += partial[at + stride];
    }
    SYNC();
    out[id] = partial[0];
}
#endif

#if HAS(argmin)
/* Two arrays, and a loop that tests at its end. The first of equal values wins. */
GROUP_KERNEL(argmin, uint) {
    local uint least[MOST_ITEMS], place[MOST_ITEMS];
    BEGIN_1D();
    least[id] = in[id];
    place[id] = id;
    uint reach = 1;
    do {
        SYNC();
        if ((id & (2 * reach - 1)) == 0 && id + reach < size && least[id + reach] < least[id]) {
            least[id] = least[id + reach];
            place[id] = place[id + reach];
        }
        reach *= 2;
    } while (reach < size);
    SYNC();
    out[id] = place[0];
}
#endif

#if HAS(sum_serial)
/* One work-item loops between two barriers while the others wait. */
GROUP_KERNEL(sum_serial, uint) {
    local uint total;
    BEGIN_1D();
    scratch[id] = in[id];
    SYNC();
    if (id == size - 1) {
        total = 0;
        for (uint k = 0; k < size; k++)
            total += scratch[k];
    }
    SYNC();
    out[id] = total;
}
#endif

#if HAS(scan_in_place)
/* Hillis and Steele, with a private value carried over a barrier in each step. */
GROUP_KERNEL(scan_in_place, uint) {
    BEGIN_1D();
    scratch[id] = in[id];
    for (uint back = 1; back < size; back *= 2) {
        SYNC();
        uint earlier = id >= back ? scratch[id - back] : 0;
        SYNC();
        scratch[id] += earlier;
    }
    out[id] = scratch[id];
}
#endif

#if HAS(scan_swapping)
/* The same between two arrays, whose pointers change places. */
GROUP_KERNEL(scan_swapping, uint) {
    BEGIN_1D();
    local uint *from = scratch, *to = scratch + size;
    from[id] = in[id];
    SYNC();
    for (uint back = 1; back < size; back *= 2) {
        if (id >= back)
            to[id] = from[id] + from[id - back];
        else
            to[id] = from[id];
        SYNC();
        local uint *old = from;
        from = to;
        to = old;
    }
    out[id] = from[id];
}
#endif

#if HAS(scan_tree)
/* Brent and Kung: up the tree and down again, the second loop starting where the first ended. */
GROUP_KERNEL(scan_tree, uint) {
    local uint tree[MOST_ITEMS];
    BEGIN_1D();
    tree[id] = in[id];
    uint span = 1;
    for (; span < size; span *= 2) {
        SYNC();
        uint at = (id + 1) * 2 * span - 1;
        if (at < size)
            tree[at] += tree[at - span];
    }
    for (span /= 2; span > 0; span /= 2) {
        SYNC();
        uint at = (id + 1) * 2 * span - 1;
        if (at + span < size)
            tree[at + span] += tree[at];
    }
    SYNC();
    out[id] = tree[id];
}
#endif
