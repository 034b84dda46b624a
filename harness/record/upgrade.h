/* Fills in the fields that a record of release 0.1.0 lacks, from what it does have. */
#pragma once

#include "harness/record/record.h"
#include "harness/record/run.h"

void record_upgrade(struct record *record, const struct settings *settings);
