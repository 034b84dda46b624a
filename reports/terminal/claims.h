/* What the probes observed, beside what the devices claim. Drawn from the records of the family probe/. */
#pragma once

#include "reports/faults/collection.h"
#include "reports/terminal/terminal.h"

/* These print nothing if no probe ran. */

/* A column a type, then every claim that was not kept. */
void claims_print_device(struct table_style style, const struct member *member);
/* What a device does with f32 and no flags, in a sentence. */
void claims_print_briefly(struct table_style style, const struct member *member);
/* A column a device. f16 and f64, and further flag sets, get rows only where they tell something new. */
void claims_print_members(struct table_style style, const struct member *members, size_t count);
