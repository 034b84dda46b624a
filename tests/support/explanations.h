/* What the tests of `explain` share. */
#pragma once

#include "tests/support/support.h"

/* Runs `clgauge explain ARGUMENTS`, which must complete, and returns its results. */
const json_t *explained(const char *arguments);
/* `causes` as the results file lists them, with ", " between them. */
void assert_explanation(const json_t *record, const char *verdict, const char *causes,
                        const char *conclusion);
/* Whether one of the record's findings holds these words. */
bool has_finding(const json_t *record, const char *words);
/* PoCL fuses wherever the processor can. */
bool host_fuses(void);
