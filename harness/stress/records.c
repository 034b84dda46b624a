#include "harness/stress/records.h"

#include <inttypes.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/stress/diagnosis.h"

static const struct {
    const char *name;
    enum verdict verdict;
} loss_info[LOSS_KINDS] = {
    [LOSS_SHORTAGE] = {"resources", VERDICT_ERROR}, [LOSS_KILLED] = {"killed", VERDICT_CRASH},
    [LOSS_BUILD] = {"build", VERDICT_BUILD_ERROR},  [LOSS_ERROR] = {"error", VERDICT_ERROR},
    [LOSS_TIMEOUT] = {"timeout", VERDICT_TIMEOUT},  [LOSS_CRASH] = {"crash", VERDICT_CRASH},
};

static void add_first_mismatch(struct record *record, const struct stress_tally *tally) {
    static const char *const replays[] = {
        [REPLAY_SAME] = "same", [REPLAY_STUCK] = "stuck", [REPLAY_DIFFERS] = "differs"};
    const struct verification *first = &tally->first;
    struct stress_mismatch *mismatch = record_mismatch(record);
    mismatch->process = tally->first_process;
    mismatch->block = first->test == STRESS_MEMORY ? (int64_t)first->block : NO_INDEX;
    replace_text(&mismatch->note, duplicate(first->what));
    if (first->replay > REPLAY_NONE && first->replay <= REPLAY_DIFFERS)
        replace_text(&mismatch->replay, duplicate(replays[first->replay]));
    if (!first->located)
        return;
    mismatch->offset = (int64_t)(first->index * sizeof(uint32_t));
    for (int bit = 0; bit < 32; bit++)
        if ((first->got ^ first->want) >> bit & 1)
            APPEND(mismatch->flipped_bits, mismatch->flipped_bit_count, bit);
    char *buffer =
        first->test == STRESS_MEMORY ? format("block %" PRIu64, first->block) : format("the output");
    record_set_worst(record, U32, first->got, first->want,
                     format("byte 0x%" PRIx64 " (word %" PRIu64 ") of %s of process %d",
                            first->index * sizeof(uint32_t), first->index, buffer, tally->first_process));
    free(buffer);
}

static struct record test_record(const struct stress_tally *tally, const char *refusal) {
    if (refusal || !tally->launches) {
        struct record skipped =
            record_of_verdict(VERDICT_SKIP, refusal ? refusal : "no process came as far as this test");
        skipped.failure_kind = refusal ? FAILURE_UNSUPPORTED : FAILURE_OTHER;
        return skipped;
    }
    struct record record = record_of_verdict(tally->wrong ? VERDICT_FAIL : VERDICT_PASS, NULL);
    struct stress_details *details = record_stress(&record);
    record.inputs = tally->words;
    record.failures = tally->wrong;
    details->total_kernel_ns = tally->kernel_ns;
    details->launches = tally->launches;
    details->wrong_launches = tally->bad_launches;
    if (tally->wrong) {
        replace_text(&record.reason, format("%" PRIu64 " of %" PRIu64 " launches were wrong",
                                            tally->bad_launches, tally->launches));
        add_first_mismatch(&record, tally);
    }
    return record;
}

static const char *reason_of(const struct loss *loss) {
    return loss->kind == LOSS_BUILD ? "the build failed" : loss->reason;
}

static struct record stage_verdict(const struct stage_evidence *stage) {
    if (stage->loss_count) {
        const struct loss *worst = stage->losses;
        for (size_t i = 1; i < stage->loss_count; i++)
            worst = stage->losses[i].kind > worst->kind ? &stage->losses[i] : worst;
        struct record record = record_of_verdict(loss_info[worst->kind].verdict, NULL);
        replace_text(&record.reason, format("%zu of %d processes did not finish: %s", stage->loss_count,
                                            stage->processes, reason_of(worst)));
        return record;
    }
    if (stage->ecc_uncorrected)
        return record_of_verdict(VERDICT_FAIL, "the card counted uncorrectable ECC errors");
    return stage->complete ? record_of_verdict(VERDICT_PASS, NULL)
                           : record_of_verdict(VERDICT_SKIP, "interrupted");
}

static struct record stage_record(const struct stage_evidence *stage) {
    struct record record = stage_verdict(stage);
    struct stress_details *details = record_stress(&record);
    record.inputs = (uint64_t)stage->processes;
    record.failures = stage->loss_count;
    details->finished = stage->finished;
    details->seconds = round(100 * stage->seconds) / 100;
    details->rounds = (int)stage->rounds;
    details->memory = stage->memory;
    if (stage->knows_ecc) {
        details->ecc_corrected = (int64_t)stage->ecc_corrected;
        details->ecc_uncorrected = (int64_t)stage->ecc_uncorrected;
    }
    for (const struct loss *loss = stage->losses; loss < stage->losses + stage->loss_count; loss++)
        APPEND(
            details->lost, details->lost_count,
            (struct lost_process){.process = loss->process,
                                  .pid = loss->pid,
                                  .rounds = (int)loss->rounds,
                                  .kind = duplicate(loss_info[loss->kind].name),
                                  .reason = duplicate(reason_of(loss)),
                                  .output = duplicate(loss->kind == LOSS_BUILD ? loss->reason : loss->output),
                                  .unknown = duplicate("")});
    return record;
}

static void add_record(struct results *results, const struct ramp *ramp, const struct stage_evidence *stage,
                       const char *test, const char *flags, struct record record) {
    char *variant = format("processes=%d%s", stage->processes, stage->again ? ",again" : "");
    record_set_key(&record, test, variant, ramp->device->id, flags, 1);
    record_stress(&record)->processes = stage->processes;
    record.order_dependent = true; /* the amount of work depends on time */
    results_append(results, record);
    free(variant);
}

static struct stress_diagnosis diagnosis_of(const struct ramp *ramp) {
    enum diagnosis found = diagnose(ramp->stages, ramp->count);
    const struct diagnosis_info *info =
        &diagnoses[found == DIAGNOSIS_CLEAN && ramp->count < ramp->planned ? DIAGNOSIS_INCOMPLETE : found];
    struct strings remarks = diagnosis_remarks(ramp->stages, ramp->count);
    char *joined = strings_join(&remarks, " ");
    struct stress_diagnosis diagnosis = {.device = ramp->device->id,
                                         .diagnosis = duplicate(info->name),
                                         .headline = duplicate(info->headline),
                                         .meaning =
                                             format("%s%s%s", info->meaning, *joined ? " " : "", joined),
                                         .memory = ramp->budget,
                                         .free_memory = ramp->knows_free ? ramp->available : 0,
                                         .global_memory = ramp->knows_free ? 0 : ramp->available,
                                         .launches = json_line(ramp->sizes),
                                         .unknown = duplicate("")};
    for (size_t i = 0; info->next[i]; i++)
        strings_add(&diagnosis.next, info->next[i]);
    free(joined);
    strings_free(&remarks);
    return diagnosis;
}

void stress_add_results(struct results *results, const struct ramp *ramp, const char *flags) {
    for (size_t place = 0; place < ramp->count; place++) {
        const struct stage_evidence *stage = &ramp->stages[place];
        add_record(results, ramp, stage, "stress/processes/u32", flags, stage_record(stage));
        for (enum stress_test test = 0; test < STRESS_TESTS; test++)
            add_record(results, ramp, stage, stress_tests[test].name, flags,
                       test_record(&stage->tallies[test], stress_refusal(ramp->device, test)));
    }
    struct run *run = &results->head.run;
    APPEND(run->diagnoses, run->diagnosis_count, diagnosis_of(ramp));
}
