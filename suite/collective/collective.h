/* The tests of functions that a team of work-items calls together: a sub-group, or a work-group.
 * kernels/collective.cl describes the kernels' arguments. */
#pragma once

#include "suite/exact/exact.h"
#include "suite/exact/operands.h"

enum { OPERAND_PLANES = COMBINE_XOR + 1, LOCAL_SLOTS = 2048, BALLOT_BITS = 128 };

/* What the device tells a work-item of its sub-group. */
struct place {
    uint32_t sub_group, lane, size, most, count, enqueued_count;
};

struct item_pick {
    uint32_t number, predicate;
};

/* One work-item and its team, as an answer sees them. */
struct team_view {
    enum type type;
    struct place place;
    uint32_t turn;
    bool divergent; /* only the lanes of the bits of `turn` are active */
    /* By lane: the work-item's index in `picks` and in each plane of `operands`. */
    const uint32_t *members;
    const struct item_pick *picks;
    const uint64_t *operands;
    size_t plane_size;
};

enum reach { REACH_ALL, REACH_INCLUSIVE, REACH_EXCLUSIVE };

/* A call that a kernel makes. It fills a plane of the output. */
struct team_call {
    const char *name;
    uint64_t (*answer)(const struct team_view *view, const struct team_call *call); /* as bits */
    int parameter;
    uint32_t cluster; /* if not 0, it is made only if the largest sub-group has so many work-items */
    /* If not 0, it stands for a call with each combination whose bit is set, which is then its `how` and ends
     * its name. Floats have no bitwise ones. */
    unsigned each;
    enum combination how;
    enum reach reach;
    bool logical; /* it combines the predicates */
};

enum {
    EACH_BASIC = 1 << COMBINE_ADD | 1 << COMBINE_MIN | 1 << COMBINE_MAX,
    EACH_BITWISE = 1 << COMBINE_AND | 1 << COMBINE_OR | 1 << COMBINE_XOR,
    EACH_FURTHER = 1 << COMBINE_MUL | EACH_BITWISE,
};

/* The `data` of a row. */
struct collective_test {
    const struct team_call *calls; /* the last has no name */
    bool of_sub_groups, divergent;
    bool judges_places; /* all rules for sub-groups, and not only those that the answers rest on */
    bool ballots;       /* it makes no call in sub-groups of over BALLOT_BITS */
};

#define CALLS(...)                                                                                           \
    .calls = (const struct team_call[]) {                                                                    \
        __VA_ARGS__, {                                                                                       \
            0                                                                                                \
        }                                                                                                    \
    }
#define REDUCTIONS(front, which, ...)                                                                        \
    { front, combined, .each = (which), __VA_ARGS__ }
#define SCANS(front, which, ...)                                                                             \
    REDUCTIONS(front "scan_inclusive_", which, .reach = REACH_INCLUSIVE, __VA_ARGS__),                       \
        REDUCTIONS(front "scan_exclusive_", which, .reach = REACH_EXCLUSIVE, __VA_ARGS__)

/* The types of the functions without an extension. */
#define CORE_TYPES (EVERY_TYPE & ~(TYPE_BIT(I8) | TYPE_BIT(U8) | TYPE_BIT(I16) | TYPE_BIT(U16)))

/* A variant's `parameter` is the size of sub-group that it requires, or 0. */
void collective_run(struct exact_cell *cell);

/* answers.c. Each `parameter` is one of the enumeration before the function. */

bool lane_is_active(const struct team_view *view, uint32_t lane);
uint64_t combined(const struct team_view *view, const struct team_call *call);
enum source {
    FROM_SELF,
    FROM_TURN,
    FROM_LAST,
    FROM_FIRST_ACTIVE,
    FROM_MIRROR,
    FROM_PICK,
    FROM_XOR,
    FROM_BELOW,
    FROM_ABOVE,
    FROM_BELOW_OR_PREVIOUS,
    FROM_ABOVE_OR_NEXT,
    FROM_ROTATION
};
uint64_t passed(const struct team_view *view, const struct team_call *call);
uint64_t by_branch(const struct team_view *view, const struct team_call *call);
uint64_t elected(const struct team_view *view, const struct team_call *call);
uint64_t all_equal(const struct team_view *view, const struct team_call *call);
/* The parameter is 4 * the mask + the number of its word. */
enum lane_mask { MASK_BALLOT, MASK_EQ, MASK_GE, MASK_GT, MASK_LE, MASK_LT };
uint64_t mask_word(const struct team_view *view, const struct team_call *call);
enum ballot_query { BIT_OWN, BIT_PICKED, BITS_ALL, BITS_INCLUSIVE, BITS_EXCLUSIVE, BIT_LOWEST, BIT_HIGHEST };
uint64_t of_ballot(const struct team_view *view, const struct team_call *call);

/* places.c */

/* A field of a place that breaks a rule of the specification. */
struct place_fault {
    const uint32_t *field; /* NULL if there is none */
    uint32_t low, high;    /* what it may be. A lane within them is one that two work-items have */
};

/* The built-in that gave this field of `places`. */
const char *function_of_field(const struct place *places, const uint32_t *field);

/* Sorts the work-items of one group by sub-group and lane into `members`, and sets where each one's sub-group
 * begins there. That needs every sub-group to have lanes from 0 up to its size. */
struct place_fault find_teams(const struct place *places, uint32_t items, uint32_t *members,
                              uint32_t *starts);
/* The other rules, for places that have teams. `first` is any place of the launch; `required` may be 0. */
struct place_fault judge_places(const struct place *places, uint32_t items, struct place first,
                                uint32_t required);
