/* Another driver or flag leads a search elsewhere, so its passing there says nothing of the input at which it
 * failed here. That input has to be tried by itself. */
#pragma once

#include "harness/plan/plan.h"
#include "harness/record/record.h"

/* NULL unless this is the record of a search, and names its worst input. */
const struct strings *input_found_by(const struct record *record);
/* Adds a job that runs the cell of `search` on these operands alone. The device must be able to run it. */
struct job *plan_one_input(struct plan *plan, int device, const struct record *search,
                           const struct strings *operands);
bool is_for_one_input(const struct job *job);
