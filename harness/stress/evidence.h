/* What a stage showed: tallies of its verifications, and the processes that it lost. Pure bookkeeping. */
#pragma once

#include "harness/stress/verification.h"

/* One test, over all processes of a stage. */
struct stress_tally {
    uint64_t launches, bad_launches, words, wrong, kernel_ns;
    uint64_t same, stuck, differs; /* replays, by outcome */
    bool varied;                   /* its errors were not all alike */
    struct verification first;     /* the first error */
    int first_process;
};

enum loss_kind {
    LOSS_SHORTAGE, /* no memory, context or process was to be had */
    LOSS_KILLED,   /* by a signal from outside */
    LOSS_BUILD,
    LOSS_ERROR,
    LOSS_TIMEOUT,
    LOSS_CRASH,
    LOSS_KINDS,
};

/* A process that did not finish. */
struct loss {
    enum loss_kind kind;
    int process, pid; /* `process` counts from 1 */
    int64_t rounds;   /* that it had finished */
    char *reason, *output;
};

struct stage_evidence {
    int processes, finished;
    bool knows_ecc;
    bool again;      /* a lone process after the ramp */
    bool complete;   /* not interrupted */
    uint64_t memory; /* bytes of buffers, in all processes that got theirs */
    uint64_t blocks; /* of patterns, likewise */
    double seconds;  /* for which all surviving processes worked at once */
    int64_t rounds;
    struct stress_tally tallies[STRESS_TESTS];
    struct loss *losses;
    size_t loss_count;
    uint64_t ecc_corrected, ecc_uncorrected; /* during the stage */
};

void evidence_add(struct stage_evidence *stage, int process, const struct verification *verification);
size_t evidence_losses(const struct stage_evidence *stage, enum loss_kind kind);
void evidence_free(struct stage_evidence *stage);

/* How far a process had come. */
enum milestone { MILESTONE_STARTED, MILESTONE_OPENED, MILESTONE_ALLOCATED };

/* A shortage or an error, for a failed OpenCL call in a stage of so many processes. */
enum loss_kind loss_of_failed_call(const char *failure, enum milestone reached, int processes);
/* Killed, crashed or a shortage, for a process that a signal ended; 0 if it exited. */
enum loss_kind loss_of_death(int signal_number, enum milestone reached, int processes);
