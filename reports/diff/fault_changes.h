/* A diff told by faults: which are new, worse and fixed. It only retells changes, and decides no verdict. */
#pragma once

#include "reports/diff/diff.h"

/* In the order of display. Those up to FATE_WORSE are worse. */
enum fault_fate { FATE_NEW, FATE_WORSE, FATE_FIXED, FATE_PARTLY_FIXED, FATE_COUNT };

extern const struct change_name fate_names[FATE_COUNT];

struct fault_change {
    enum fault_fate fate;
    size_t pair;
    const struct fault *fault;    /* of the new results if it is new or worse, else of the old */
    const struct change *example; /* one of the changes that it stands for */
    size_t cells;                 /* how many those are */
};

struct fault_changes {
    struct fault_change *items; /* by pair, fate and gravity */
    size_t count;
    bool *told; /* for each change of the diff: a fault stands for it */
};

/* Knows of the faults that have been derived for both sides. */
struct fault_changes fault_changes_of(const struct diff *diff);
void fault_changes_free(struct fault_changes *changes);
/* Its cells, scope and cure. The caller frees it. */
char *fault_change_text(const struct fault_change *change);
/* Worse, or not, or not known, and by which faults. The caller frees it. */
char *diff_verdict(const struct diff *diff);
