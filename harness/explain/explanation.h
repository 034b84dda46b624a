/* What `explain` found about one test on one device: causes, sentences and a conclusion. */
#pragma once

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "reports/terminal/terminal.h"

enum cause {
    CAUSE_CONTRACTION,
    CAUSE_DIVIDE_SQRT,
    CAUSE_DENORMALS,
    CAUSE_SUMMATION_ORDER,
    CAUSE_BUILTIN_ACCURACY,
    CAUSE_ILL_CONDITIONED,
    CAUSE_PRECISION,
    CAUSE_OUT_OF_BOUNDS_READ,
    CAUSE_OUT_OF_BOUNDS_WRITE,
    CAUSE_UNWRITTEN_OUTPUT,
    CAUSE_NONDETERMINISTIC,
    CAUSE_OPTIMIZER,
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT,
};

/* A set of causes is an unsigned with these bits. */
#define CAUSE_BIT(cause) (1U << (cause))

enum {
    MEMORY_FAULTS = CAUSE_BIT(CAUSE_OUT_OF_BOUNDS_READ) | CAUSE_BIT(CAUSE_OUT_OF_BOUNDS_WRITE) |
                    CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT)
};

enum conclusion { CONCLUSION_UNKNOWN, CONCLUSION_ROUNDING, CONCLUSION_KERNEL, CONCLUSION_DEVICE };

extern const char *const cause_names[CAUSE_COUNT];
extern const char *const conclusion_names[4];

/* The value of a record's `causes`, and back. */
json_t *causes_to_json(unsigned causes);
unsigned causes_from_json(const json_t *list);

/* Starts as {0}. */
struct explanation {
    unsigned causes;
    struct strings findings; /* plain sentences, each the outcome of an experiment */
    enum conclusion conclusion;
    char *summary; /* the conclusion in a sentence; NULL until there is one */
};

void explanation_say(struct explanation *explanation, const char *pattern, ...) PRINTF_LIKE(2, 3);
void explanation_blame(struct explanation *explanation, enum cause cause);
void explanation_conclude(struct explanation *explanation, enum conclusion conclusion, const char *pattern,
                          ...) PRINTF_LIKE(3, 4);
/* The findings, the causes and the conclusion, indented under a heading. */
void explanation_print(const struct explanation *explanation, struct table_style style);
/* Sets `causes`, `conclusion` and `findings`. */
void explanation_to_record(const struct explanation *explanation, json_t *record);
void explanation_free(struct explanation *explanation);
