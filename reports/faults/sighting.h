/* One thing that is wrong in one cell, in terms that are the same for every kind of record. */
#pragma once

#include <string.h>

#include "harness/base/operation.h"
#include "harness/record/results.h"
#include "reports/faults/families.h"

/* In rising order of gravity. */
enum effect {
    EFFECT_CLAIM, /* the device does not behave as it says, and no value is at stake */
    EFFECT_ZERO_SIGN,
    EFFECT_INEXACT, /* over the limit, but by little */
    EFFECT_SIGN,
    EFFECT_WRONG,
    EFFECT_UNWRITTEN,
    EFFECT_OVERRUN,
    EFFECT_FINDING, /* of a user's kernel: see `cause` */
    EFFECT_NO_BUILD,
    EFFECT_ERROR,
    EFFECT_HANG,
    EFFECT_CRASH,
    EFFECT_COUNT,
};

static inline bool gives_no_result(enum effect effect) {
    return effect >= EFFECT_NO_BUILD;
}

struct cell_sighting {
    struct record *cell;
    const struct record *record; /* the evidence: the cell, or the earlier stage whose failure it inherits */
    const char *test;            /* the record's; of a folding test, that of the function it calls */
    char *subject;               /* FAMILY/SUBJECT of that */
    const struct family_words *family;
    const struct kin *kin; /* may be NULL */
    int place_in_kin;

    enum effect effect;
    enum cause cause;
    enum input_class input_class;
    struct symptom example; /* borrowed; `got` is "" if there is none */
    bool absorbed;          /* it has the effect and class of a wider failure of its test, not its own */
    char *key;              /* sightings with one key may have one cause: the id of their fault, as a rule */
};

static inline bool is_search(const struct record *record) {
    return strcmp(record->variant, SEARCH_VARIANT) == 0;
}

static inline bool is_literal(const struct cell_sighting *sighting) {
    return *sighting->record->operation && !starts_with(sighting->record->variant, "run-time");
}

/* The compiler has lost or mixed up the cases of a packed kernel, whichever functions they hold. */
static inline bool is_of_packing(const struct cell_sighting *sighting) {
    return sighting->record->only_packed && sighting->record->failures > sighting->record->inputs / 2;
}

static inline bool is_users(const struct cell_sighting *sighting) {
    return starts_with(sighting->record->test, "case/");
}

/* Those of the failing ones among a device's records. Free them with sightings_free. */
struct cell_sighting *sightings_of(struct records records, size_t *count);
void sightings_free(struct cell_sighting *sightings, size_t count);
/* The gravest of a failing record's, without the subject and key that sightings_of gives. */
struct cell_sighting gravest_sighting(const struct record *record);
/* Whether it is the result through the pointer that is wrong. */
bool is_second_result(const struct cell_sighting *sighting);
bool has_subnormal_operand(const struct cell_sighting *sighting);
enum fault_rank rank_of_sighting(const struct cell_sighting *sighting);
/* The first words of the ids of a subject's faults. The caller frees it. */
char *kin_id(const char *subject);
/* An id of these words: small letters, digits and hyphens. Frees `words`. */
char *id_of(char *words);
/* What the ids of such faults end with, such as "nan" or "zero-sign". */
const char *symptom_word(enum effect effect, enum input_class input_class);
/* The type that a test is named after; TYPE_COUNT if there is none. */
enum type type_of_test(const char *test);
/* A value as records spell it; NAN for words. */
real number_in(const char *text);
