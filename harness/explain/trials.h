/* Experiments on one test of the suite: its cells on one device under changed flags, and on other devices. */
#pragma once

#include "harness/explain/explainer.h"
#include "harness/explain/toggles.h"

struct trials {
    struct inquiry *inquiry;
    const struct device *device;
    const char *test, *base; /* the flag set that changes start from */
    unsigned available;      /* toggles */
    json_t *subjects;        /* the records under `base`, by variant and width */
    json_t *evidence;        /* all other records */
};

/* Whether `changed`, the record of the same cell under other flags, is rid of what `subject` shows. */
typedef bool (*cure_test)(const json_t *subject, const json_t *changed);

/* For each selected device and starting flag set, runs the test and hands the trials to `examine`. The jobs
 * get "explain": true in their spec. */
void trials_for_each(struct inquiry *inquiry, const char *test, void (*examine)(struct trials *trials));

/* Runs an array of subjects under every single toggle, and then those not yet cured under larger changes, of
 * up to `most` toggles. Dropping the relaxing flags is not counted. */
void trials_search(struct trials *trials, const json_t *subjects, cure_test cured, int most);
/* The subject's record under a change; NULL if that was not run, or skipped. */
const json_t *trials_under(const struct trials *trials, const json_t *subject, unsigned change);
/* The smallest change that was seen to cure it; 0 if there is none. */
unsigned trials_cure(const struct trials *trials, const json_t *subject, cure_test cured);
/* Says which single toggles leave the subject's bits as they are. */
void trials_say_idle(const struct trials *trials, const json_t *subject, struct explanation *explanation);

/* Says that `change`, which was run, is the smallest that gives `goal`, and what it costs. */
void trials_say_cure(const struct trials *trials, const json_t *subject, unsigned change, const char *goal,
                     struct explanation *explanation);
/* Runs under one change every subject that has results, and has not been run so. */
void trials_try(struct trials *trials, unsigned change);

/* Runs those subjects once more as they are. */
void trials_repeat(struct trials *trials);
/* After that: says whether the subject came out the same, and blames chance if not. True if it did, or if it
 * was not repeated. */
bool trials_say_repeat(const struct trials *trials, const json_t *subject, struct explanation *explanation);

/* Runs an array of subjects on every other device but simulators. */
void trials_call_witnesses(struct trials *trials, const json_t *subjects);
/* The subject's record on another device; NULL if that was not run, or skipped. */
const json_t *trials_witness(const struct trials *trials, const json_t *subject, int device);

bool has_verdict(const json_t *record, enum verdict verdict);
/* Whether it ran to the end, right or wrong. */
bool has_result(const json_t *record);
bool has_failed(const json_t *record);
/* Whether both have a digest, and the same. */
bool have_same_bits(const json_t *a, const json_t *b);
