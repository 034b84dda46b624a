/* Parts of one run: whether two results belong together, and joining shards. */
#pragma once

#include "harness/record/results.h"

/* Whether both come from the same command, kernels, device models and drivers; the shard is not looked at.
 * The error says what differs, with the value of `first` first. */
bool results_belong_together(const struct results *first, const struct results *second, struct error *error);
/* Moves the records of `from` to `to`, giving each the id of the device in the same place of the list. */
void results_take_records(struct results *to, struct results *from);
/* Joins `parts`, which are left to be freed. With `partial`, missing and unfinished shards make the result
 * incomplete, and `error` names them though the call succeeds. */
bool results_merge(struct results *merged, struct results *parts, const struct strings *paths, bool partial,
                   struct error *error);
