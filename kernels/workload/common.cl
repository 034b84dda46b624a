/* Stands before every workload. The host defines `real`, GROUP (the work-group size), TILE (its square
 * root), SHARE (the terms that one work-item adds) and STRETCH (those of one launch of a sequential sum).
 *
 * Long work is cut into launches that stay under a watchdog. So every kernel begins with the arguments
 * `first` and `end`: the steps that this launch takes. In a parallel kernel a step is a work-group. */

#define THIS_GROUP (first + (uint)get_group_id(0))
#define THIS_ITEM (THIS_GROUP * GROUP + (uint)get_local_id(0))

/* Adds up one value from each work-item, as a binary tree. Work-item 0 gets the sum. */
real group_sum(real value, local real *sums) {
    const uint me = get_local_id(0);
    sums[me] = value;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            sums[me] += sums[me + reach];
    }
    return sums[me];
}
