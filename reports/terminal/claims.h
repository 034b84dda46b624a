/* What the probes observed, beside what the devices claim. Drawn from the records of the family probe/. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

bool is_probe(const char *test);

/* One device's probes: [{"test", "flags", "verdict", "claimed", "observed", "reason"}]. Skipped ones are left
 * out, and a probe that did not finish has no `claimed` or `observed`. */
json_t *claims_to_json(const struct results *results, int device);

/* These need sorted results, and print nothing if no probe ran. */

/* A column a type, then every claim that was not kept. */
void claims_print_device(struct table_style style, const struct results *results, int device);
/* A column a device. f16 and f64, and further flag sets, get rows only where they tell something new. */
void claims_print_side_by_side(struct table_style style, const struct results *results);
