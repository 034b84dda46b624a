/* The work-group collective functions. See collective.cl. */

#define WORK_GROUP_KERNEL(name) kernel void name(COLLECTIVE_ARGUMENTS)

#if HAS(vote)
WORK_GROUP_KERNEL(vote) {
    BEGIN();
    PUT_TRUTH(work_group_all(predicate));
    PUT_TRUTH(work_group_any(predicate));
}
#endif

#if HAS(broadcast)
/* With as many indices as the group has dimensions. */
T from_item(T x, size_t item) {
    const size_t width = get_local_size(0), height = get_local_size(1);
    if (get_work_dim() == 1)
        return work_group_broadcast(x, item);
    if (get_work_dim() == 2)
        return work_group_broadcast(x, item % width, item / width);
    return work_group_broadcast(x, item % width, item / width % height, item / width / height);
}

WORK_GROUP_KERNEL(broadcast) {
    BEGIN();
    PUT(from_item(x, turn % items));
    PUT(from_item(x, items - 1));
}
#endif

#if HAS(reduce)
WORK_GROUP_KERNEL(reduce) {
    BEGIN();
    BASIC(work_group_reduce_, ALONE);
}
#endif

#if HAS(scan)
WORK_GROUP_KERNEL(scan) {
    BEGIN();
    BASIC(work_group_scan_inclusive_, ALONE);
    BASIC(work_group_scan_exclusive_, ALONE);
}
#endif

#if HAS(uniform_arithmetic)
WORK_GROUP_KERNEL(uniform_arithmetic) {
    BEGIN();
    FURTHER(work_group_reduce_, ALONE);
    FURTHER(work_group_scan_inclusive_, ALONE);
    FURTHER(work_group_scan_exclusive_, ALONE);
}
#endif

#if HAS(uniform_logical)
WORK_GROUP_KERNEL(uniform_logical) {
    BEGIN();
    LOGICAL(work_group_reduce_, ALONE);
    LOGICAL(work_group_scan_inclusive_, ALONE);
    LOGICAL(work_group_scan_exclusive_, ALONE);
}
#endif
