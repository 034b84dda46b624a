/* What each collective function must give one work-item. */
#include "suite/collective/collective.h"

bool lane_is_active(const struct team_view *view, uint32_t lane) {
    return lane < view->place.size && (!view->divergent || (view->turn >> lane % 32 & 1));
}

static uint64_t operand(const struct team_view *view, enum combination plane, uint32_t lane) {
    return view->operands[plane * view->plane_size + view->members[lane]];
}

static bool holds(const struct team_view *view, uint32_t lane) {
    return view->picks[view->members[lane]].predicate != 0;
}

static uint32_t own_pick(const struct team_view *view) {
    return view->picks[view->members[view->place.lane]].number;
}

static uint32_t first_active(const struct team_view *view) {
    uint32_t lane = 0;
    while (!lane_is_active(view, lane))
        lane++;
    return lane;
}

uint64_t combined(const struct team_view *view, const struct team_call *call) {
    const uint32_t own = view->place.lane, first = call->cluster ? own - own % call->cluster : 0;
    const uint32_t end = call->cluster              ? first + call->cluster
                         : call->reach == REACH_ALL ? view->place.size
                                                    : own + (call->reach == REACH_INCLUSIVE);
    const enum type type = call->logical ? U8 : view->type;
    uint64_t result = identity_of(call->how, type);
    for (uint32_t lane = first; lane < end; lane++)
        if (lane_is_active(view, lane))
            result = combine_bits(call->how, type, result,
                                  call->logical ? holds(view, lane) : operand(view, call->how, lane));
    return call->logical ? bits_of(view->type, result != 0) : result;
}

/* It may be none of the sub-group's. */
static uint32_t source_lane(const struct team_view *view, const struct team_call *call) {
    const uint32_t lane = view->place.lane, size = view->place.size, most = view->place.most,
                   pick = own_pick(view), cluster = call->cluster ? call->cluster : most;
    const uint32_t lanes[] = {
        [FROM_SELF] = lane,
        [FROM_TURN] = view->turn % size,
        [FROM_LAST] = size - 1,
        [FROM_FIRST_ACTIVE] = first_active(view),
        [FROM_MIRROR] = view->place.sub_group * most + size <= LOCAL_SLOTS ? size - 1 - lane : lane,
        [FROM_PICK] = pick % size,
        [FROM_XOR] = lane ^ pick % most,
        [FROM_BELOW] = lane - pick % size,
        [FROM_ABOVE] = lane + pick % size,
        [FROM_BELOW_OR_PREVIOUS] = (lane + most - pick % most) % most,
        [FROM_ABOVE_OR_NEXT] = (lane + pick % most) % most,
        [FROM_ROTATION] = lane - lane % cluster + (lane + view->turn % cluster) % cluster};
    return lanes[call->parameter];
}

/* The operands for COMBINE_MIN are passed, and those for COMBINE_MAX are Intel's `previous` and `next`. */
uint64_t passed(const struct team_view *view, const struct team_call *call) {
    const uint32_t lane = view->place.lane, source = source_lane(view, call);
    const bool wraps = (call->parameter == FROM_BELOW_OR_PREVIOUS && source > lane) ||
                       (call->parameter == FROM_ABOVE_OR_NEXT && source < lane);
    return lane_is_active(view, source) ? operand(view, wraps ? COMBINE_MAX : COMBINE_MIN, source)
                                        : operand(view, COMBINE_MIN, lane);
}

uint64_t by_branch(const struct team_view *view, const struct team_call *call) {
    (void)call;
    return view->place.sub_group % 2 ? combined(view, &(struct team_call){.how = COMBINE_ADD})
                                     : passed(view, &(struct team_call){.parameter = FROM_LAST});
}

uint64_t elected(const struct team_view *view, const struct team_call *call) {
    (void)call;
    return bits_of(view->type, view->place.lane == first_active(view));
}

/* Of values that follow the predicates. */
uint64_t all_equal(const struct team_view *view, const struct team_call *call) {
    (void)call;
    bool equal = true;
    for (uint32_t lane = 0; lane < view->place.size; lane++)
        equal &= !lane_is_active(view, lane) || holds(view, lane) == holds(view, view->place.lane);
    return bits_of(view->type, equal);
}

uint64_t mask_word(const struct team_view *view, const struct team_call *call) {
    const uint32_t own = view->place.lane;
    uint64_t word = 0;
    for (uint32_t bit = 0; bit < 32; bit++) {
        const uint32_t lane = 32 * (uint32_t)(call->parameter % 4) + bit;
        const bool masks[] = {[MASK_BALLOT] = lane_is_active(view, lane) && holds(view, lane),
                              [MASK_EQ] = lane == own,
                              [MASK_GE] = lane >= own,
                              [MASK_GT] = lane > own,
                              [MASK_LE] = lane <= own,
                              [MASK_LT] = lane < own};
        word |= (uint64_t)(masks[call->parameter / 4] && lane < view->place.most) << bit;
    }
    return word;
}

/* Of the mask that the kernel ballot_bits makes. */
uint64_t of_ballot(const struct team_view *view, const struct team_call *call) {
    const uint32_t own = view->place.lane, most = view->place.most,
                   word = view->turn | UINT32_C(1) << view->turn % smaller(view->place.size, 32);
    uint32_t results[BIT_HIGHEST + 1] = {
        [BIT_OWN] = word >> own % 32 & 1, [BIT_PICKED] = word >> own_pick(view) % view->place.size % 32 & 1};
    for (uint32_t lane = 0; lane < most; lane++) {
        if (!(word >> lane % 32 & 1))
            continue;
        if (results[BITS_ALL]++ == 0)
            results[BIT_LOWEST] = lane;
        results[BIT_HIGHEST] = lane;
        results[BITS_INCLUSIVE] += lane <= own;
        results[BITS_EXCLUSIVE] += lane < own;
    }
    return results[call->parameter];
}
