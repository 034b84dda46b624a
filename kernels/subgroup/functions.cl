/* The sub-group functions. See collective.cl. Where a result would be undefined, a work-item stores x. */

#define SUB_GROUP_KERNEL(name) kernel ATTRIBUTES void name(COLLECTIVE_ARGUMENTS, global uint *places)

/* The order is that of struct place in suite/collective/collective.h. */
#define BEGIN_SUB_GROUP() \
    BEGIN(); \
    const uint lane = get_sub_group_local_id(), size = get_sub_group_size(), most = get_max_sub_group_size(); \
    places[6 * me] = get_sub_group_id(); \
    places[6 * me + 1] = lane; \
    places[6 * me + 2] = size; \
    places[6 * me + 3] = most; \
    places[6 * me + 4] = get_num_sub_groups(); \
    places[6 * me + 5] = get_enqueued_num_sub_groups()

/* In a divergent kernel only the lanes of the bits of `turn` make the calls, and the others store nothing. */
#define IN_TURN(other) (turn >> (other) % 32 & 1)
#define PUT_FROM(other, call) \
    do { \
        const TN result = call; \
        PUT((other) < size && (!divergent || IN_TURN(other)) ? result : x); \
    } while (0)
#define UNIFORM_KERNEL(name, calls) \
    SUB_GROUP_KERNEL(name) { \
        BEGIN_SUB_GROUP(); \
        const bool divergent = false; \
        calls; \
    }
#define DIVERGENT_KERNEL(name, calls) \
    SUB_GROUP_KERNEL(name) { \
        BEGIN_SUB_GROUP(); \
        const bool divergent = true; \
        if (IN_TURN(lane)) { \
            calls; \
        } \
    }

#if HAS(ids)
UNIFORM_KERNEL(ids, PUT(x))
#endif

#if HAS(vote)
UNIFORM_KERNEL(vote, PUT_TRUTH(sub_group_all(predicate)); PUT_TRUTH(sub_group_any(predicate)))
#endif

#if HAS(broadcast)
UNIFORM_KERNEL(broadcast, PUT(sub_group_broadcast(x, turn % size)); PUT(sub_group_broadcast(x, size - 1)))
#endif

#if HAS(reduce)
UNIFORM_KERNEL(reduce, BASIC(sub_group_reduce_, ALONE))
#endif

#if HAS(scan)
UNIFORM_KERNEL(scan, BASIC(sub_group_scan_inclusive_, ALONE); BASIC(sub_group_scan_exclusive_, ALONE))
#endif

#if HAS(branch)
/* Whole sub-groups go different ways. */
SUB_GROUP_KERNEL(branch) {
    BEGIN_SUB_GROUP();
    if (get_sub_group_id() % 2)
        PUT(sub_group_reduce_add(OPERAND(add)));
    else
        PUT(sub_group_broadcast(x, size - 1));
}
#endif

#if HAS(local_exchange)
/* LOCAL_SLOTS is from the host. */
SUB_GROUP_KERNEL(local_exchange) {
    local T slots[LOCAL_SLOTS];
    BEGIN_SUB_GROUP();
    const uint first = get_sub_group_id() * most;
    const bool fits = first + size <= LOCAL_SLOTS;
    if (fits)
        slots[first + lane] = x;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    PUT(fits ? slots[first + size - 1 - lane] : x);
}
#endif

#define SHUFFLES \
    PUT_FROM(pick % size, sub_group_shuffle(x, pick % size)); \
    PUT_FROM(lane ^ pick % most, sub_group_shuffle_xor(x, pick % most))
#if HAS(shuffles)
UNIFORM_KERNEL(shuffles, SHUFFLES)
#endif
#if HAS(shuffle_divergent)
DIVERGENT_KERNEL(shuffle_divergent, SHUFFLES)
#endif

#if HAS(shuffle_relative)
UNIFORM_KERNEL(shuffle_relative,
               PUT_FROM(lane - pick % size, sub_group_shuffle_up(x, pick % size));
               PUT_FROM(lane + pick % size, sub_group_shuffle_down(x, pick % size)))
#endif

#if HAS(intel_shuffle)
UNIFORM_KERNEL(intel_shuffle,
               PUT_FROM(pick % size, intel_sub_group_shuffle(x, pick % size));
               PUT_FROM(lane ^ pick % most, intel_sub_group_shuffle_xor(x, pick % most));
               PUT_FROM((lane + most - pick % most) % most, intel_sub_group_shuffle_up(OPERAND(max), x, pick % most));
               PUT_FROM((lane + pick % most) % most, intel_sub_group_shuffle_down(x, OPERAND(max), pick % most)))
#endif

/* A cluster may not be larger than the largest sub-group. Then nothing is stored. */
#define OF_2(operand) operand, 2
#define OF_8(operand) operand, 8

#if HAS(rotation)
UNIFORM_KERNEL(rotation,
               PUT_FROM((lane + turn % most) % most, sub_group_rotate(x, turn % most));
               if (most >= 4)
                   PUT_FROM(lane / 4 * 4 + (lane + turn) % 4, sub_group_clustered_rotate(x, turn % 4, 4)))
#endif

#if HAS(clustered_reduce)
DIVERGENT_KERNEL(clustered_reduce,
                 if (most >= 2) {
                     BASIC(sub_group_clustered_reduce_, OF_2);
                     FURTHER(sub_group_clustered_reduce_, OF_2);
                 }
                 if (most >= 8) {
                     BASIC(sub_group_clustered_reduce_, OF_8);
                     FURTHER(sub_group_clustered_reduce_, OF_8);
                 })
#endif

#if HAS(clustered_logical)
DIVERGENT_KERNEL(clustered_logical, if (most >= 2) { LOGICAL(sub_group_clustered_reduce_, OF_2); })
#endif

#if HAS(non_uniform_reduce)
DIVERGENT_KERNEL(non_uniform_reduce,
                 BASIC(sub_group_non_uniform_reduce_, ALONE);
                 FURTHER(sub_group_non_uniform_reduce_, ALONE))
#endif

#if HAS(non_uniform_scan)
DIVERGENT_KERNEL(non_uniform_scan,
                 BASIC(sub_group_non_uniform_scan_inclusive_, ALONE);
                 FURTHER(sub_group_non_uniform_scan_inclusive_, ALONE);
                 BASIC(sub_group_non_uniform_scan_exclusive_, ALONE);
                 FURTHER(sub_group_non_uniform_scan_exclusive_, ALONE))
#endif

#if HAS(non_uniform_logical)
DIVERGENT_KERNEL(non_uniform_logical,
                 LOGICAL(sub_group_non_uniform_reduce_, ALONE);
                 LOGICAL(sub_group_non_uniform_scan_inclusive_, ALONE);
                 LOGICAL(sub_group_non_uniform_scan_exclusive_, ALONE))
#endif

#if HAS(non_uniform_vote)
DIVERGENT_KERNEL(non_uniform_vote,
                 PUT_TRUTH(sub_group_elect());
                 PUT_TRUTH(sub_group_non_uniform_all(predicate));
                 PUT_TRUTH(sub_group_non_uniform_any(predicate));
                 PUT_TRUTH(sub_group_non_uniform_all_equal((T)(predicate ? 3 : 5))))
#endif

#if HAS(non_uniform_broadcast)
DIVERGENT_KERNEL(non_uniform_broadcast, PUT_FROM(turn % size, sub_group_non_uniform_broadcast(x, turn % size)))
#endif

#if HAS(broadcast_first)
DIVERGENT_KERNEL(broadcast_first, PUT(sub_group_broadcast_first(x)))
#endif

/* A ballot has 128 bits. The host does not judge larger sub-groups. */
#define PUT_MASK(call) \
    do { \
        const uint4 mask = call; \
        PUT(mask.x); \
        PUT(mask.y); \
        PUT(mask.z); \
        PUT(mask.w); \
    } while (0)

#if HAS(ballot)
UNIFORM_KERNEL(ballot, if (most <= 128) PUT_MASK(sub_group_ballot(predicate)))
#endif
#if HAS(ballot_divergent)
DIVERGENT_KERNEL(ballot_divergent, if (most <= 128) PUT_MASK(sub_group_ballot(predicate)))
#endif

#if HAS(ballot_bits)
/* Each word of the mask is `turn`, with one lane's bit always set: find_lsb needs that. Most bits are no lane's. */
SUB_GROUP_KERNEL(ballot_bits) {
    BEGIN_SUB_GROUP();
    const uint4 bits = (uint4)(turn | 1u << turn % min(size, 32u));
    if (most <= 128) {
        PUT_TRUTH(sub_group_inverse_ballot(bits));
        PUT_TRUTH(sub_group_ballot_bit_extract(bits, pick % size));
        PUT(sub_group_ballot_bit_count(bits));
        PUT(sub_group_ballot_inclusive_scan(bits));
        PUT(sub_group_ballot_exclusive_scan(bits));
        PUT(sub_group_ballot_find_lsb(bits));
        PUT(sub_group_ballot_find_msb(bits));
    }
}
#endif

#if HAS(ballot_masks)
UNIFORM_KERNEL(ballot_masks,
               if (most <= 128) {
                   PUT_MASK(get_sub_group_eq_mask());
                   PUT_MASK(get_sub_group_ge_mask());
                   PUT_MASK(get_sub_group_gt_mask());
                   PUT_MASK(get_sub_group_le_mask());
                   PUT_MASK(get_sub_group_lt_mask());
               })
#endif
