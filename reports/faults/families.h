/* What the grouping of faults knows about the tests: nothing about any driver. */
#pragma once

#include <stdbool.h>

/* A family of tests, by the first part of their names. */
struct family_words {
    const char *prefix;
    const char *noun; /* for many of its subjects, in the plural */
    const char *rule; /* what a wrong result breaks */
    /* Its tests hold a function against its operands, so the class of the failing inputs tells faults apart.
     * In the others a kernel is wrong as a whole, and may give a wrong result, hang or crash by turns. */
    bool of_operands;
    bool unrelated; /* its kins share no code, so a few that give wrong results are as many faults */
    /* They do share the code for vectors. This is the id of a fault that spares scalars. */
    const char *of_vectors;
    bool numbered;        /* the second part of a name is a number, and the third is the subject */
    const char *spelling; /* stands before a subject's name in a title */
    const char *kind;     /* stands after it */
};

/* Subjects that implementations compute with the same code, so that one mistake shows in several. */
struct kin {
    const char *id;      /* the start of their faults' ids */
    const char *members; /* globs for FAMILY/SUBJECT, in the order in which a title names them */
    const char *noun;    /* for more than a title can name; NULL to name the first few */
    const char *rule;    /* NULL for that of the family */
    bool as_whole;       /* they test one thing, so any wrong result is the same fault */
};

/* Never NULL. */
const struct family_words *family_words_of(const char *test);
/* FAMILY/SUBJECT, such as math/sin for math/sin/f32. The caller frees it. */
char *subject_of(const char *test);
/* NULL for a subject that stands alone. `place`, which may be NULL, gets that of its glob. */
const struct kin *kin_of(const char *subject, int *place);
