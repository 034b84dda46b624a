/* The parent's side of the sanitizer, which runs a case on Oclgrind to find the kernel's own faults.
 *
 * A test's report is a record. It fails with one cause, its `locations`, and a `fix`; or
 * it passes; or it is a skip if nothing was watched. Its `sanitizer` says how much was. It is `measured`,
 * with the parts of a failure, if a barrier lacks only a flag: that fails only where a result is wrong or
 * varies. */
#pragma once

#include "harness/check/user_case.h"

#define SANITIZER_JOB "case-sanitizer"

/* Oclgrind's device, which is added to the session if the loader does not list it. NULL if there is none. */
const struct device *sanitizer_device(struct session *session);

/* Gives reports to cases from case_as_compiled that have none yet. A case may be there twice. */
void sanitize_cases(struct session *session, const struct user_case *const *compiled, size_t count);
/* NULL before that, and for a file without tests. It belongs to the case. */
const struct record *sanitizer_report(const struct user_case *compiled, size_t place);
/* Whether a fault was found, in this test or an earlier stage, that could hang a device or damage memory. */
bool is_unsafe_to_launch(const struct user_case *compiled, size_t place);
/* Puts a report, which may be NULL, into a device's record of its test. A finding makes that a failure, also
 * after a crash or a timeout. */
void sanitizer_amend(struct record *record, const struct record *report);
