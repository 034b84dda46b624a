/* Whether an output may take the place of the file that has its name. In `report -o node*.json` the shell
 * makes the first results file the output, so it is not enough to protect the inputs. */
#pragma once

#include "harness/base/text.h"

enum output_kind {
    OUTPUT_RESULTS, /* replaces only results, an empty file, or a *.json that is no data */
    OUTPUT_REPORT,  /* replaces anything but results, sources and data */
};

/* Call it after the inputs are read and before the work. It includes can_replace. */
bool output_check(const char *path, enum output_kind kind, struct error *error);
