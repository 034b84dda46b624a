/* The memory of the interpreter, and the expressions that read it. interpret.c runs the statements. */
#pragma once

#include "harness/fuzz/interpret.h"

/* An enum atomic below ATOMIC_XCHG, or one of these. */
enum { ACCESS_READ = ATOMIC_COUNT, ACCESS_WRITE };
enum { SEVERAL = -1 };

/* Who has touched an element since they were last in order, and how. */
struct accesses {
    int epoch, who, how;
};

struct shared_element {
    struct accesses by_items, by_groups;
};

struct machine {
    const struct fuzz_kernel *kernel;
    struct census *census;
    struct interpretation *found;
    /* A cell holds one lane, or an address. The shared cells come first, then each work-item's own. */
    uint64_t *cells;
    bool *is_set;
    struct shared_element *elements; /* by the cell that they start at */
    int offsets[MOST_VARIABLES], member_offsets[MOST_MEMBERS + 1], shared_size, own_size;
    int group, steps, local_epoch, global_epoch;
    uint64_t everyone;
    struct fuzz_value results[MOST_FUNCTIONS][MOST_GROUP_ITEMS];
    int watch;
    bool *has_watched;
};

/* Notes that a part leaves the answer open. The run goes on. */
void machine_offend(struct machine *machine, int part);
int machine_cells_of(const struct machine *machine, const struct variable *variable);
/* Addresses are numbers of cells. */
int machine_home(const struct machine *machine, int variable, int item);
uint64_t machine_scalar(struct machine *machine, int number, int item);
int machine_address(struct machine *machine, int place, int item);
/* Notes an access. False for a race, or for reading what was never set. */
bool machine_touch(struct machine *machine, int place, int address, int item, int how);
int swizzled_lane(const struct part *swizzle, int lane);
void machine_evaluate(struct machine *machine, int number, int item, struct fuzz_value *value);
void machine_store(struct machine *machine, int address, const uint64_t *lanes, int count);
/* Stores an expression or a list. */
void machine_initialize(struct machine *machine, int number, int address, int item);
/* Makes the memory, with the inputs in it. */
void machine_lay_out(struct machine *machine);
