#include "harness/stress/diagnosis.h"

#include <inttypes.h>

enum { FEW_EVENTS = 5 };

const struct diagnosis_info diagnoses[DIAGNOSES] = {
    [DIAGNOSIS_CLEAN] = {"clean", "no errors", "Every process ran, and every result was right.", {NULL}},
    [DIAGNOSIS_DETERMINISTIC] =
        {"deterministic",
         "wrong the same way every time",
         "The same work fails in the same way whenever it is repeated. That points to the compiler, the "
         "driver or the kernel, not to the board.",
         {"Run again with --flags=-cl-opt-disable --no-cache: if it passes, suspect the optimizer.",
          "Run 'clgauge run' on this device to find the operation that is wrong.",
          "Try another driver version, and another card of this model: if that card passes with this "
          "driver, it is the board after all."}},
    [DIAGNOSIS_INTERMITTENT] =
        {"intermittent",
         "wrong now and then",
         "The same work comes out right at one time or place and wrong at another. Suspect the hardware.",
         {"Check temperature, power supply and clocks, and undo any overclocking.",
          "Read the system log (dmesg) and the vendor's ECC and retired-page counters.",
          "Run this on another card with the same driver: if that passes, replace this one."}},
    [DIAGNOSIS_UNDER_LOAD] =
        {"under-load",
         "failing only under load",
         "One process alone gets the same kernels right, so the compiler is not the cause. Suspect power, "
         "heat, or the driver's switching between processes.",
         {"Watch temperature and power during a run, then lower the clocks or the power limit: if the "
          "errors go, it is the board or its supply.",
          "Run this on another card with the same driver: if that fails too, it is the driver.",
          "Until then, keep to a number of processes that passed."}},
    [DIAGNOSIS_RESOURCES] = {"resources",
                             "out of memory or contexts",
                             "Some processes could not get what they need. No result was wrong, and nothing "
                             "points to a fault of the board or the compiler.",
                             {"Lower --memory or --processes, or stop other programs that use the device.",
                              "Check that the device is not in an exclusive compute mode, and the limits "
                              "of this shell (ulimit -a)."}},
    [DIAGNOSIS_KILLED] = {"killed",
                          "a process was killed from outside",
                          "No result was wrong, but not every process finished. This says nothing against "
                          "the device.",
                          {"If nobody killed it, look for the out-of-memory killer in dmesg or for a limit "
                           "of the batch system, and lower --memory or --processes."}},
    [DIAGNOSIS_BUILD] = {"build",
                         "the kernels do not build",
                         "The compiler rejected the kernels or the flags, so the device was not tested.",
                         {"Read the build log above, and check --flags and CLGAUGE_KERNELS."}},
    [DIAGNOSIS_UNDECIDED] = {"undecided",
                             "failed, but too little ran to tell why",
                             "It takes repeats of the failing work, and a process that ran alone, to tell "
                             "the compiler from the board and the load.",
                             {"Run again to the end, with more --seconds."}},
    [DIAGNOSIS_INCOMPLETE] = {"incomplete", "interrupted", "Nothing had gone wrong until then.", {NULL}},
};

/* Processes that the device or its driver brought down. */
static uint64_t faults(const struct stage_evidence *stage) {
    return evidence_losses(stage, LOSS_ERROR) + evidence_losses(stage, LOSS_TIMEOUT) +
           evidence_losses(stage, LOSS_CRASH);
}

static uint64_t events(const struct stage_evidence *stage) {
    uint64_t count = faults(stage) + stage->ecc_uncorrected;
    for (size_t test = 0; test < STRESS_TESTS; test++)
        count += stage->tallies[test].bad_launches;
    return count;
}

/* All stages together. */
struct stage_totals {
    uint64_t events, events_alone, faults, corrected, uncorrected, stuck;
    size_t finished, losses[LOSS_KINDS];
    bool clean_alone, interrupted;
    bool swept; /* some stage visited as many blocks as it had */
};

static struct stage_totals totals_of(const struct stage_evidence *stages, size_t count) {
    struct stage_totals totals = {.interrupted = count == 0};
    for (const struct stage_evidence *stage = stages; stage < stages + count; stage++) {
        totals.events += events(stage);
        totals.events_alone += stage->processes == 1 ? events(stage) : 0;
        totals.clean_alone |= stage->processes == 1 && stage->finished == 1 && events(stage) == 0;
        totals.faults += faults(stage);
        totals.corrected += stage->ecc_corrected;
        totals.uncorrected += stage->ecc_uncorrected;
        totals.stuck += stage->tallies[STRESS_MEMORY].stuck;
        totals.finished += (size_t)stage->finished;
        totals.swept |= stage->tallies[STRESS_MEMORY].launches >= stage->blocks;
        totals.interrupted |= !stage->complete;
        for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
            totals.losses[kind] += evidence_losses(stage, kind);
    }
    return totals;
}

/* In rising precedence: one error that varies is not explained by others that repeat. */
enum behaviour { RIGHT, UNREPEATED, REPEATS, VARIES };

/* A chain has the same input at every launch. Memory patterns change, so their errors are replayed. */
static enum behaviour test_behaviour(const struct stage_evidence *stages, size_t count, size_t test) {
    struct stress_tally all = {0};
    for (size_t i = 0; i < count; i++) {
        const struct stress_tally *tally = &stages[i].tallies[test];
        if (!all.bad_launches)
            all.first = tally->first;
        all.varied |= tally->varied || (tally->bad_launches && tally->first.signature != all.first.signature);
        all.launches += tally->launches;
        all.bad_launches += tally->bad_launches;
        all.same += tally->same;
        all.differs += tally->differs + tally->stuck;
    }
    if (!all.bad_launches)
        return RIGHT;
    if (test == STRESS_MEMORY)
        return all.differs ? VARIES : all.same ? REPEATS : UNREPEATED;
    return all.varied || all.bad_launches < all.launches ? VARIES : all.launches > 1 ? REPEATS : UNREPEATED;
}

/* Faults repeat if no process outlived them and all came in the same round. */
static enum behaviour fault_behaviour(const struct stage_evidence *stages, size_t count,
                                      const struct stage_totals *totals) {
    int64_t round = -1;
    bool varied = totals->finished > 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < stages[i].loss_count; j++) {
            const struct loss *loss = &stages[i].losses[j];
            if (loss->kind < LOSS_ERROR)
                continue;
            varied |= round >= 0 && loss->rounds != round;
            round = loss->rounds;
        }
    }
    return !totals->faults ? RIGHT : varied ? VARIES : totals->faults > 1 ? REPEATS : UNREPEATED;
}

enum diagnosis diagnose(const struct stage_evidence *stages, size_t count) {
    struct stage_totals totals = totals_of(stages, count);
    if (!totals.events)
        return totals.losses[LOSS_BUILD]      ? (totals.finished ? DIAGNOSIS_UNDECIDED : DIAGNOSIS_BUILD)
               : totals.losses[LOSS_KILLED]   ? DIAGNOSIS_KILLED
               : totals.losses[LOSS_SHORTAGE] ? DIAGNOSIS_RESOURCES
               : totals.interrupted           ? DIAGNOSIS_INCOMPLETE
                                              : DIAGNOSIS_CLEAN;
    if (totals.stuck)
        return DIAGNOSIS_INTERMITTENT;
    enum behaviour worst = totals.uncorrected ? VARIES : fault_behaviour(stages, count, &totals);
    for (size_t test = 0; test < STRESS_TESTS; test++) {
        enum behaviour behaviour = test_behaviour(stages, count, test);
        worst = behaviour > worst ? behaviour : worst;
    }
    if (worst == REPEATS) /* even if only a later stage met the pattern or size that it takes */
        return DIAGNOSIS_DETERMINISTIC;
    if (!totals.events_alone && totals.clean_alone)
        return DIAGNOSIS_UNDER_LOAD;
    return worst == VARIES && totals.events_alone ? DIAGNOSIS_INTERMITTENT : DIAGNOSIS_UNDECIDED;
}

static void remark_on_load(const struct stage_evidence *stages, size_t count, uint64_t event_count,
                           struct strings *remarks) {
    int passed = 1;
    size_t first = 0;
    for (; first + 1 < count && !events(&stages[first]); first++)
        passed = stages[first].finished > passed ? stages[first].finished : passed;
    strings_adopt(remarks, format("The first errors came with %d processes; %d ran without any.",
                                  stages[first].processes, passed));
    if (event_count < FEW_EVENTS)
        strings_add(remarks, "So few errors may have fallen into a busy stage by chance: confirm it with a "
                             "longer run.");
}

struct strings diagnosis_remarks(const struct stage_evidence *stages, size_t count) {
    struct stage_totals totals = totals_of(stages, count);
    enum diagnosis diagnosis = diagnose(stages, count);
    struct strings remarks = {0};
    if (diagnosis == DIAGNOSIS_UNDER_LOAD)
        remark_on_load(stages, count, totals.events, &remarks);
    if (diagnosis == DIAGNOSIS_CLEAN && !totals.swept)
        strings_add(&remarks, "The time did not suffice to check all of the memory: raise --seconds.");
    if (totals.stuck)
        strings_add(&remarks, "An error stayed with one block of memory while the same pattern was not "
                              "wrong that way in another: that is how a bad cell behaves.");
    for (size_t test = 0; diagnosis == DIAGNOSIS_INTERMITTENT && test < STRESS_TESTS; test++)
        if (test_behaviour(stages, count, test) == REPEATS)
            strings_adopt(&remarks, format("Apart from that, %s is wrong the same way every time.",
                                           stress_tests[test].name));
    if (totals.uncorrected)
        strings_adopt(&remarks, format("The card's count of uncorrectable ECC errors rose by %" PRIu64
                                       ". No compiler causes those: have the board checked.",
                                       totals.uncorrected));
    if (totals.corrected)
        strings_adopt(&remarks, format("The card's count of corrected ECC errors rose by %" PRIu64
                                       ". They spoil no result, but a count that keeps rising is a warning.",
                                       totals.corrected));
    if (totals.losses[LOSS_SHORTAGE] && diagnosis != DIAGNOSIS_RESOURCES)
        strings_add(&remarks, "Some processes also ran out of memory or contexts.");
    if (totals.losses[LOSS_KILLED] && diagnosis != DIAGNOSIS_KILLED)
        strings_add(&remarks, "A process was also killed from outside.");
    return remarks;
}
