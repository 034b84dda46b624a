/* Which device of one file is which of another, and which cell is which. */
#pragma once

#include "reports/diff/diff.h"

/* Fills diff->pairs: a pair for every new device, and then one for each old device that is absent.
 * `lost_driver`: a driver that loaded for the old results did not for the new. */
bool pair_devices(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, bool lost_driver, struct error *error);
/* Whether the two drivers come from one maker, who may rename a platform between releases. */
bool same_vendor(const struct device *a, const struct device *b);
/* Whether the new device could be another driver's, which was there all along. */
bool may_stand_in(const struct device_pair *pair);

/* A case's variant is its path, but only while another case of the run has its name. */
bool is_named_by_path(const struct record *record);
/* The old cell that is the same as `new`, among those that were asked for; NULL if there is none. */
const struct record *earlier_cell(const struct device_pair *pair, const struct record *new,
                                  const enum asking *asking);
/* Rises with the number of last components that two paths share; 0 if they share none. */
size_t path_likeness(const char *a, const char *b);
