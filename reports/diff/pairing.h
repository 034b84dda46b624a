/* Which device of one list is which of another, whatever their driver versions and indices. */
#pragma once

#include "reports/diff/diff.h"

/* The same name, but for the parts that tell the driver's version. */
bool same_model(const json_t *a, const json_t *b);
/* Why the numbers of a pair cannot be compared; NULL if they can. */
const char *why_unlike(const json_t *old_run, const json_t *new_run, const json_t *old, const json_t *new);
/* Why the numbers of two runs cannot be compared on any device; NULL if they can. */
const char *why_runs_unlike(const json_t *old_run, const json_t *new_run);

/* Adds a pair for each entry OLD=NEW. A device may be in several of these. */
bool pair_by_hand(struct diff *diff, const struct results *old, const struct results *new,
                  const struct strings *entries, struct error *error);
/* Pairs devices that are in no pair yet: by UUID, host and PCI address, model, and last the CPUs of one
 * platform. */
void pair_by_identity(struct diff *diff, const struct results *old, const struct results *new);
/* The first pair with this device on this side; NULL if there is none. */
const struct device_pair *pair_of_old(const struct diff *diff, const json_t *device);
const struct device_pair *pair_of_new(const struct diff *diff, const json_t *device);
/* "NAME (PLATFORM, driver VERSION)". The caller frees it. */
char *device_title(const json_t *device);
