/* From the bytes of a recorded launch to a test, by the types of its kernel's parameters. */
#pragma once

#include "harness/capture/raw.h"
#include "harness/casefile/casefile.h"
#include "harness/source/signature.h"

/* False, with the reason, if a case file cannot hold it. */
bool launch_fits(const struct raw_launch *launch, const struct signature *signature, struct error *error);
/* Fills a new test from a launch that fits. Its shapes borrow from the signature. It reads the launch's
 * memory from `raw_directory`, and stores it in `directory`. */
bool type_launch(struct case_test *test, const struct raw_launch *launch, const struct signature *signature,
                 const char *raw_directory, const char *directory, struct error *error);
