/* Shrinks a user's kernel that a driver gets wrong.
 *
 * Nothing here knows what the kernel means. So a candidate counts only if the sanitizer finds it clean, and a
 * reference gets it right: another driver, or the same one without its optimizer. */
#pragma once

#include "harness/repro/rerun.h"

struct shrunk_case {
    size_t lines_before, lines_after; /* of code */
    bool out_of_time;
    char *obstacle; /* why nothing was tried; else NULL. For the caller to free */
};

/* From FROM/repro.cl, which shows the failure here, to TO/repro.cl. False unless that is there, and smaller.
 */
bool shrink_case(struct local_session *here, const struct failing_cell *failure, const char *from,
                 const char *to, double seconds, struct shrunk_case *report);
