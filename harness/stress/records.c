#include "harness/stress/records.h"

#include <inttypes.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/stress/diagnosis.h"
#include "reports/terminal/stress_table.h"

static const struct {
    const char *name;
    enum verdict verdict;
} loss_info[LOSS_KINDS] = {
    [LOSS_SHORTAGE] = {"resources", VERDICT_ERROR}, [LOSS_KILLED] = {"killed", VERDICT_CRASH},
    [LOSS_BUILD] = {"build", VERDICT_BUILD_ERROR},  [LOSS_ERROR] = {"error", VERDICT_ERROR},
    [LOSS_TIMEOUT] = {"timeout", VERDICT_TIMEOUT},  [LOSS_CRASH] = {"crash", VERDICT_CRASH},
};

static json_t *mismatch_json(const struct tally *tally) {
    static const char *const replays[] = {
        [REPLAY_SAME] = "same", [REPLAY_STUCK] = "stuck", [REPLAY_DIFFERS] = "differs"};
    const struct finding *first = &tally->first;
    json_t *json = json_object(), *bits = json_array();
    set_integer(json, "process", tally->first_process);
    if (first->test == STRESS_MEMORY)
        set_integer(json, "block", (int64_t)first->block);
    for (int bit = 0; bit < 32; bit++)
        if ((first->got ^ first->want) >> bit & 1)
            json_array_append_new(bits, json_integer(bit));
    if (first->located) {
        set_integer(json, "offset", (int64_t)(first->index * sizeof(uint32_t)));
        json_object_set(json, "flipped_bits", bits);
    }
    json_decref(bits);
    set_string(json, "note", first->what);
    if (first->replay > REPLAY_NONE && first->replay <= REPLAY_DIFFERS)
        set_string(json, "replay", replays[first->replay]);
    return json;
}

static json_t *worst_json(const struct tally *tally) {
    const struct finding *first = &tally->first;
    json_t *json = json_pack("{s[]}", "args");
    set_owned_string(json, "got", format("%" PRIu32, first->got));
    set_owned_string(json, "want", format("%" PRIu32, first->want));
    char *buffer =
        first->test == STRESS_MEMORY ? format("block %" PRIu64, first->block) : format("the output");
    set_owned_string(json, "where",
                     format("byte 0x%" PRIx64 " (word %" PRIu64 ") of %s of process %d",
                            first->index * sizeof(uint32_t), first->index, buffer, tally->first_process));
    free(buffer);
    return json;
}

static json_t *test_outcome(const struct tally *tally, const char *refusal) {
    if (refusal || !tally->launches)
        return outcome_to_json(VERDICT_SKIP, refusal ? refusal : "no process came as far as this test", NULL);
    char *reason =
        format("%" PRIu64 " of %" PRIu64 " launches were wrong", tally->bad_launches, tally->launches);
    json_t *outcome =
        outcome_to_json(tally->wrong ? VERDICT_FAIL : VERDICT_PASS, tally->wrong ? reason : NULL, NULL);
    free(reason);
    set_integer(outcome, "inputs", (int64_t)tally->words);
    set_integer(outcome, "failures", (int64_t)tally->wrong);
    set_integer(outcome, "total_kernel_ns", (int64_t)tally->kernel_ns);
    set_integer(outcome, "launches", (int64_t)tally->launches);
    set_integer(outcome, "wrong_launches", (int64_t)tally->bad_launches);
    if (tally->first.located)
        json_object_set_new(outcome, "worst", worst_json(tally));
    if (tally->wrong)
        json_object_set_new(outcome, "mismatch", mismatch_json(tally));
    return outcome;
}

static json_t *loss_json(const struct loss *loss) {
    json_t *json = json_object();
    set_integer(json, "process", loss->process);
    set_integer(json, "pid", loss->pid);
    set_string(json, "kind", loss_info[loss->kind].name);
    set_integer(json, "rounds", loss->rounds);
    set_string(json, "reason", loss->kind == LOSS_BUILD ? "the build failed" : loss->reason);
    if (loss->kind == LOSS_BUILD || *loss->output)
        set_string(json, "output", loss->kind == LOSS_BUILD ? loss->reason : loss->output);
    return json;
}

static json_t *processes_verdict(const struct stage_evidence *stage, const json_t *losses) {
    size_t worst = 0;
    for (size_t i = 1; i < stage->loss_count; i++)
        worst = stage->losses[i].kind > stage->losses[worst].kind ? i : worst;
    if (stage->loss_count) {
        char *reason = format("%zu of %d processes did not finish: %s", stage->loss_count, stage->processes,
                              get_string(json_array_get(losses, worst), "reason"));
        json_t *outcome = outcome_to_json(loss_info[stage->losses[worst].kind].verdict, reason, NULL);
        free(reason);
        return outcome;
    }
    if (stage->ecc_uncorrected)
        return outcome_to_json(VERDICT_FAIL, "the card counted uncorrectable ECC errors", NULL);
    return stage->complete ? outcome_to_json(VERDICT_PASS, NULL, NULL)
                           : outcome_to_json(VERDICT_SKIP, "interrupted", NULL);
}

static json_t *processes_outcome(const struct stage_evidence *stage) {
    json_t *losses = json_array();
    for (size_t i = 0; i < stage->loss_count; i++)
        json_array_append_new(losses, loss_json(&stage->losses[i]));
    json_t *outcome = processes_verdict(stage, losses);
    set_integer(outcome, "inputs", stage->processes);
    set_integer(outcome, "failures", (int64_t)stage->loss_count);
    set_integer(outcome, "finished", stage->finished);
    set_number(outcome, "seconds", round(100 * stage->seconds) / 100);
    set_integer(outcome, "rounds", stage->rounds);
    set_integer(outcome, "memory", (int64_t)stage->memory);
    if (stage->knows_ecc) {
        set_integer(outcome, "ecc_corrected", (int64_t)stage->ecc_corrected);
        set_integer(outcome, "ecc_uncorrected", (int64_t)stage->ecc_uncorrected);
    }
    json_object_set_new(outcome, "lost", losses);
    return outcome;
}

/* Takes over `outcome`. */
static void add_record(struct results *results, const struct ramp *ramp, const struct stage_evidence *stage,
                       const char *test, const char *flags, json_t *outcome) {
    struct cell cell = {.test = duplicate(test),
                        .variant = format("processes=%d%s", stage->processes, stage->again ? ",again" : ""),
                        .flags = duplicate(flags),
                        .width = 1};
    json_t *record = cell_to_json(&cell, ramp->device->id);
    json_object_update_missing(record, outcome);
    set_integer(record, "processes", stage->processes);
    set_bool(record, "order_dependent", true); /* the amount of work depends on time */
    struct error never;
    results_add(results, record, &never);
    json_decref(record);
    json_decref(outcome);
    free(cell.test);
    free(cell.variant);
    free(cell.flags);
}

static json_t *diagnosis_json(const struct ramp *ramp) {
    enum diagnosis diagnosis = diagnose(ramp->stages, ramp->count);
    const struct diagnosis_info *info =
        &diagnoses[diagnosis == DIAGNOSIS_CLEAN && ramp->count < ramp->planned ? DIAGNOSIS_INCOMPLETE
                                                                               : diagnosis];
    json_t *json = json_object(), *next = json_array();
    set_integer(json, "device", ramp->device->id);
    set_string(json, "diagnosis", info->name);
    set_string(json, "headline", info->headline);
    struct strings remarks = diagnosis_remarks(ramp->stages, ramp->count);
    char *joined = strings_join(&remarks, " ");
    set_owned_string(json, "meaning", format("%s%s%s", info->meaning, *joined ? " " : "", joined));
    free(joined);
    strings_free(&remarks);
    for (size_t i = 0; info->next[i]; i++)
        json_array_append_new(next, json_string(info->next[i]));
    json_object_set_new(json, "next", next);
    set_integer(json, "memory", (int64_t)ramp->budget);
    set_integer(json, ramp->knows_free ? "free_memory" : "global_memory", (int64_t)ramp->available);
    json_object_set(json, "launches", ramp->sizes);
    return json;
}

void stress_add_results(struct results *results, const struct ramp *ramp, const char *flags) {
    for (size_t place = 0; place < ramp->count; place++) {
        const struct stage_evidence *stage = &ramp->stages[place];
        add_record(results, ramp, stage, STAGE_TEST, flags, processes_outcome(stage));
        for (enum stress_test test = 0; test < STRESS_TESTS; test++)
            add_record(results, ramp, stage, stress_tests[test].name, flags,
                       test_outcome(&stage->tallies[test], stress_refusal(ramp->device, test)));
    }
    json_array_append_new(json_object_get(results->run, "diagnoses"), diagnosis_json(ramp));
}
