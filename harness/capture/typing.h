/* From the bytes of a recorded launch to a test, by the types of its kernel's parameters. */
#pragma once

#include "harness/capture/raw.h"
#include "harness/casefile/casefile.h"
#include "harness/source/signature.h"

/* Fills the test that was appended last. Its shapes borrow from the signature. It reads the launch's memory
 * from `raw_directory`, and stores it in `directory`. An error says why the launch cannot be replayed. */
bool type_launch(struct case_file *file, const struct raw_launch *launch, const struct signature *signature,
                 const char *raw_directory, const char *directory, struct error *error);
