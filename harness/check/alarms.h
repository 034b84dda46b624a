/* Oclgrind's log as a list of alarms. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/base/text.h"

#define IMAGE_MARK (UINT64_C(1) << 45) /* the address that stands for a read outside an image */

/* The gravest first, since the later ones often follow from the earlier. */
enum alarm_kind {
    ALARM_DIVERGENCE,
    ALARM_WRITE_OUTSIDE,
    ALARM_READ_OUTSIDE,
    ALARM_NO_WAIT, /* for an asynchronous copy */
    ALARM_RACE,
    ALARM_UNSET,
    /* These two may do no harm, so they count only where a result is wrong. */
    ALARM_MISALIGNED,
    ALARM_OFF_IMAGE,
    ALARM_OTHER,
    ALARM_FATAL, /* the simulator gave up */
};

/* An instruction, and who ran it. The strings are "" where the log is silent. */
struct alarm_site {
    const char *instruction; /* LLVM's text */
    const char *file;
    int line, column;
    bool has_item;
    size_t item[3];
};

struct alarm {
    enum alarm_kind kind;
    const char *headline;
    char space[16]; /* global, constant, local or private; "" for an index */
    uint64_t address;
    size_t size;                /* of the access, in bytes */
    int64_t index;              /* past an array of a fixed `length` */
    size_t length;              /* 0 unless it is that */
    size_t arrived, group;      /* of a divergence: work-items at the barrier, of so many; else 0 */
    struct alarm_site sites[2]; /* the second is that of a race, or another barrier */
};

struct alarms {
    struct alarm *items; /* in the log's order */
    size_t count;
    char *log; /* which the strings are part of */
};

/* Takes over the log, which may break off anywhere. */
struct alarms alarms_read(char *log, bool with_repeats);
/* The first of this kind, or NULL. */
const struct alarm *alarm_of_kind(const struct alarms *alarms, enum alarm_kind kind);
void alarms_free(struct alarms *alarms);

bool site_is_atomic(const struct alarm_site *site);
bool site_writes(const struct alarm_site *site);
/* Whether they are at one place of the source. */
bool sites_match(const struct alarm_site *a, const struct alarm_site *b);
/* Of a race between a read and a write, the read. A copy of a struct may be either. */
const struct alarm_site *race_read(const struct alarm *race);
const struct alarm_site *race_other(const struct alarm *race, const struct alarm_site *site);
