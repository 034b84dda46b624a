/* What the work-group kernels share. Each is valid OpenCL C 1.2 without data races, for any group size up to
 * MOST_ITEMS, and ends after a bounded number of steps. Their answers are in suite/compiler/group_answers.c.
 *
 *   out      a word for each work-item, group after group; then words that all groups share
 *   in       `count` words for each group: more than three for each work-item
 *   rounds   a small number that the compiler cannot know, the same for all work-items; may be 0
 *   scratch  two words for each work-item if the table says `scratch`, else one word */

#define GROUP_KERNEL(name, T) \
    kernel void name(global T *out, global const T *in, uint count, uint rounds, local uint *scratch)

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

#define ITEMS ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define ITEM ((uint)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))
#define GROUP ((uint)(get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))))

/* For one dimension. */
#define BEGIN_1D() \
    const uint id = get_local_id(0), size = get_local_size(0); \
    in += get_group_id(0) * count; \
    out += get_group_id(0) * size

/* Order matters to it, so a step that is skipped, repeated or taken with a stale value shows. */
#define MIX(state, value) ((state) * 31u + (value))

/* Every work-item mixes in the value of the next. */
#define PASS(mine) \
    do { \
        scratch[id] = (mine); \
        SYNC(); \
        (mine) = MIX(mine, scratch[(id + 1) % size]); \
        SYNC(); \
    } while (0)
