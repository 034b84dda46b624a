/* What experiments have shown about one cell, and the one table that leads from there to causes and a
 * conclusion. Pure: it runs nothing. */
#pragma once

#include "harness/base/text.h"
#include "harness/record/cause.h"

enum fact {
    NO_FACT,
    /* The kernel. */
    FACT_USERS_KERNEL,  /* it is from a case file */
    FACT_ONE_OPERATION, /* it is one built-in or operator, whose result the specification prescribes */
    FACT_COOPERATES,    /* its work-items share data, so a race could pass on one device and not another */
    FACT_OBSERVES,      /* it is a probe, whose result is an observation */
    FACT_KNOWN_FLAW,    /* the suite made it wrong on purpose, and that accounts for its results */
    /* The sanitizer. */
    FACT_SANITIZER_FINDING,
    FACT_CLEAN,        /* it watched all work-groups and found nothing; the suite's kernels have passed it */
    FACT_NO_SANITIZER, /* it is not installed */
    FACT_GROUPS_OPEN,  /* the kernel asks about its work-group, whose size each driver is left to choose */
    /* Its own run. */
    FACT_SKIPPED,
    FACT_FLAGS_REJECTED,
    FACT_UNJUDGED,   /* the case file or its oracle gave nothing to compare with */
    FACT_FREE_ORDER, /* for an output that may follow the order in which work-items draw from a counter */
    FACT_BUILD_ERROR,
    FACT_CLANG_REJECTS,
    FACT_TIMEOUT,
    FACT_GUARD_FAULT, /* it left its buffers, or left an output unwritten */
    FACT_MISSES,      /* its results break their limit or tolerance */
    FACT_UNLIMITED,   /* no limit applies to them */
    FACT_NOT_FINITE,  /* a NaN or an infinity stands against a number */
    FACT_AS_EXPECTED,
    FACT_DIFFERS, /* a user's kernel ran soundly, but its results are not exactly as expected */
    /* More runs of the same. */
    FACT_VARIES,        /* between the launches of one run */
    FACT_UNREPEATABLE,  /* a second run, from a new build, gave other results */
    FACT_ORACLE_VARIES, /* beyond rounding */
    /* What rounding can do. */
    FACT_WITHIN_ROUNDING, /* a limit, a bit-exact model or a nudge accounts for the size of the error */
    FACT_BEYOND_ROUNDING, /* every failure of the suite is, since its limit has allowed for rounding */
    FACT_AMPLIFIES,       /* see note_amplification */
    FACT_REORDERED,       /* the order of a sum makes a difference */
    FACT_INEXACT_BUILTIN, /* no setting removes the difference, and the kernel calls one */
    FACT_RELAXED,         /* its relaxing flags make an error beyond rounding, which goes without them */
    FACT_COARSE_CALL,     /* so does a function without an accuracy limit, and its precise twin does not */
    FACT_OUT_OF_RANGE,    /* runs part after a conversion whose result the language leaves open */
    FACT_INT_OVERFLOWS,   /* somewhere in the kernel, which is right in another run */
    /* The same kernel in double, and the plain CPU run. */
    FACT_NO_CLANG,      /* it is not installed */
    FACT_NO_ESTIMATE,   /* there is none of rounding, and the error is not plainly small */
    FACT_MATCHES_PLAIN, /* bit for bit, as it is or under settings that only choose a rounding */
    FACT_DOUBLE_MISSES, /* the values that the header lists */
    FACT_TYPE_MATTERS,  /* the distance between the kernel's types and double makes the difference */
    FACT_OVERFLOWS,     /* the plain run meets a NaN or an infinity that double avoids */
    FACT_PLAIN_IS_RIGHT,
    /* Other settings and other drivers. */
    FACT_CURED,              /* a setting ends the failure */
    FACT_GROUP_SIZE_MATTERS, /* it is right in work-groups of another size */
    FACT_RIGHT_ELSEWHERE,
    FACT_WRONG_ELSEWHERE,
    FACT_OTHERWISE_WRONG, /* and there its error is another one */
    FACT_VARIANT_WRONG_EVERYWHERE,
    FACT_COUNT,
};

/* Starts as {0}. */
struct evidence {
    bool has[FACT_COUNT];
    unsigned causes;         /* those that a guard, a setting or a host model names outright */
    struct strings findings; /* the same for a reader, in sentences: no logic reads them */
};

/* It holds if the evidence has all of `when`, one of `any` if that lists some, and none of `unless`. */
struct evidence_test {
    enum fact when[3], any[8], unless[8];
};

bool evidence_passes(const struct evidence *evidence, const struct evidence_test *test);
void evidence_say(struct evidence *evidence, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* "a, b and c". The caller frees it. */
char *listed(const struct strings *items);
/* `factor` is how much a small relative change of the inputs can grow in the outputs. */
void note_amplification(struct evidence *evidence, double factor);

struct explanation {
    unsigned causes;
    enum conclusion conclusion;
    const char *summary; /* the conclusion in a sentence */
    const char *fix;     /* what to do or to try next, unless an experiment knows better */
    bool keeps_own_fix;  /* an experiment's fix does not take its place */
};

struct explanation explanation_of(const struct evidence *evidence);
