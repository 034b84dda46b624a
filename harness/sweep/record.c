/* From a cell's tally to its record. Every reported error is settled by MPFR here. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/observer.h"
#include "harness/sweep/sweep.h"

struct settled_input {
    uint64_t position;
    struct input input;
    real got[MAX_RESULTS];
    struct finding finding;
};

static struct settled_input settle(const struct sweep *sweep, const struct cell_score *score,
                                   const struct worst_input *kept) {
    struct settled_input settled = {.position = kept->position};
    input_at(sweep, kept->position, &settled.input);
    for (int r = 0; r < sweep->operation->result_count; r++)
        settled.got[r] = value_of(sweep->operation->results[r], kept->got[r]);
    settled.finding = judge_settled(sweep->operation, &score->rules, &settled.input, settled.got);
    return settled;
}

/* Four decimals, or five digits; an error over the limit is never rounded down to it. */
static double rounded(double value, double limit) {
    char digits[32];
    snprintf(digits, sizeof digits, value < 1e5 ? "%.4f" : "%.4e", value);
    double near = strtod(digits, NULL);
    return value > limit && near <= limit ? near + 1e-4 : near;
}

static struct strings operand_texts(const struct operation *operation, const struct input *input) {
    struct strings texts = {0};
    for (int k = 0; k < operation->operand_count; k++)
        strings_adopt(&texts, isnan(input->x[k]) && signbit(input->x[k])
                                  ? duplicate("-nan")
                                  : value_text(operation->operands[k], input->x[k]));
    return texts;
}

/* A fault may need the other lanes of its vector, so a failure lists them all. */
static void add_lanes(struct worst *worst, struct text *where, const struct sweep *sweep, int width,
                      uint64_t position) {
    const uint64_t lane = position % (uint64_t)width;
    text_add(where, "%slane %" PRIu64 " of %d", where->length ? ", " : "", lane, width);
    for (int i = 0; i < width; i++) {
        struct input input;
        input_at(sweep, position - lane + (uint64_t)i, &input);
        APPEND(worst->lanes, worst->lane_count, operand_texts(sweep->operation, &input));
        if (sweep->operation->operand_count == 1 && width <= 4)
            text_add(where, "%s%s", i ? ", " : ": ", worst->lanes[i].items[0]);
    }
    worst->lane = (int64_t)lane;
}

/* The one right result where there is only one; else the exact result to a double's precision. */
static real shown_want(enum type type, const struct rules *rules, real exact) {
    if (!type_info[type].is_float)
        return exact;
    const bool only_one = rules->kind == LIMIT_EXACT || rules->kind == LIMIT_ROUNDED;
    return only_one ? round_to(type, exact, rules->rounding) : round_to(F64, exact, TO_NEAREST);
}

static void add_worst(struct record *record, const struct sweep *sweep, const struct cell_score *score,
                      const struct settled_input *settled) {
    const struct operation *operation = sweep->operation;
    const int result = settled->finding.result;
    const enum type type = operation->results[result];
    struct worst *worst = record_set_worst(record, type, settled->got[result],
                                           shown_want(type, &score->rules, settled->finding.want), NULL);
    worst->args = operand_texts(operation, &settled->input);
    struct text where = {0};
    if (operation->result_count > 1) {
        worst->result = result;
        if (operation->lanes > 1)
            text_add(&where, "component %d", result);
        else
            text_add(&where, "%s", result ? "the result through the pointer" : "the returned value");
    }
    if (score->tally.failures && score->cell->width > 1 && operation->lanes == 1)
        add_lanes(worst, &where, sweep, score->cell->width, settled->position);
    replace_text(&worst->where, where.data);
}

static void add_symptom(struct record *record, const struct sweep *sweep, const struct cell_score *score,
                        enum failure_kind kind, enum input_class input_class) {
    const struct failure_tally *tally = &score->tally.symptoms[kind][input_class];
    const struct settled_input settled = settle(sweep, score, &tally->worst);
    const int result = settled.finding.result;
    const enum type type = sweep->operation->results[result];
    const real want = shown_want(type, &score->rules, settled.finding.want);
    struct symptom *symptom = record_add_symptom(record);
    symptom->kind = kind;
    symptom->input_class = input_class;
    symptom->count = tally->count;
    symptom->args = operand_texts(sweep->operation, &settled.input);
    symptom->got = value_text(type, settled.got[result]);
    symptom->want = value_text(isnan(want) ? F32 : type, want);
    symptom->result = sweep->operation->result_count > 1 ? result : NO_INDEX;
    symptom->ulps = rounded(settled.finding.ulps, record->limit_ulp);
    if (kind == FAILURE_OVER_LIMIT)
        symptom->limit_used = rounded(settled.finding.share, 1);
}

static void add_symptoms(struct record *record, const struct sweep *sweep, const struct cell_score *score) {
    for (enum failure_kind kind = FAILURE_UNWRITTEN; kind > NO_FAULT; kind--)
        for (enum input_class input_class = 0; input_class < CLASS_COUNT; input_class++)
            if (score->tally.symptoms[kind][input_class].count)
                add_symptom(record, sweep, score, kind, input_class);
}

static char *limit_words(const struct operation *operation, const struct rules *rules) {
    const struct bound *bound = &rules->bound;
    struct text words = {0};
    if (rules->kind != LIMIT_NONE && rules->kind != LIMIT_ULPS && operation->function->limit_words)
        text_add(&words, "%s", operation->function->limit_words);
    if (bound->absolute > 0)
        text_add(&words, "2^%d absolute in [%.6g, %.6g]%s", ilogb(bound->absolute), bound->absolute_from,
                 bound->absolute_to, bound->ulps > 0 ? ", else " : "");
    if (rules_vary(rules) && bound->ulps > 0)
        text_add(&words, bound->ulps_per_argument > 0 ? "%g + floor(%g|x|) ulp" : "%g ulp", bound->ulps,
                 bound->ulps_per_argument);
    return text_take(&words);
}

/* The gravest kind of failure comes first, and is the record's. */
static void add_failures(struct record *record, const struct cell_score *score) {
    static const char *const faults[FAILURE_KIND_COUNT] = {
        [FAILURE_ZERO_SIGN] = "the wrong sign of zero",
        [FAILURE_ROUNDING] = "a result that is not correctly rounded",
        [FAILURE_OVER_LIMIT] = "an error over the limit",
        [FAILURE_VALUE] = "a wrong value",
        [FAILURE_EDGE_CASE] = "another result than the prescribed one",
        [FAILURE_NOT_FINITE] = "a wrong or missing NaN or infinity",
        [FAILURE_UNWRITTEN] = "no result: the output was not written",
    };
    const struct error_tally *tally = &score->tally;
    struct text reason = {0};
    for (enum failure_kind fault = FAILURE_UNWRITTEN; fault > NO_FAULT; fault--) {
        if (tally->faults[fault] == 0)
            continue;
        if (reason.length == 0) {
            record->failure_kind = fault;
            text_add(&reason, "of %" PRIu64 " inputs, ", tally->judged);
        } else {
            text_add(&reason, "; ");
        }
        text_add(&reason, "%" PRIu64 " gave %s", tally->faults[fault], faults[fault]);
        if (fault == FAILURE_OVER_LIMIT && *record->limit)
            text_add(&reason, " (%s)", record->limit);
        else if (fault == FAILURE_OVER_LIMIT)
            text_add(&reason, " (%.5g ulp, where %g are allowed)", record->max_ulp, score->rules.bound.ulps);
    }
    if (score->cell->right_alone)
        text_add(&reason, "; it is right in a kernel of its own, so the compiler is wrong about the kernel "
                          "that this run shares among functions: only the same selection of tests shows it");
    record->only_packed = score->cell->right_alone;
    record->verdict = VERDICT_FAIL;
    replace_text(&record->reason, reason.data);
}

static void add_distribution(struct record *record, const struct error_tally *tally) {
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        if (tally->histogram[bucket])
            APPEND(record->histogram, record->bucket_count,
                   (struct error_bucket){bucket_edge(bucket), tally->histogram[bucket]});
    double last = -1;
    for (int slot = 0; slot < BINADE_SLOTS - 1; slot++) {
        const double most = fmaxf(tally->binades[slot], tally->binades[BINADE_SLOTS + slot]);
        char digits[32];
        snprintf(digits, sizeof digits, most < 10 ? "%.1f" : "%.1e", most);
        double error = strtod(digits, NULL);
        if (error != last)
            APPEND(record->binades, record->binade_count,
                   (struct binade_error){slot_binade(slot), error < 0 ? NAN : error});
        last = error;
    }
}

/* The worst of some slots, rounded up to a power of two; below 0 if they had no input. */
static double power_above(const float *errors, int count) {
    double most = -1;
    for (int i = 0; i < count; i++)
        most = fmax(most, errors[i]);
    return most <= 0 ? most : exp2(ceil(log2(fmax(most, 0.5))));
}

/* Coarse, to keep files small: away from 1, eight binades share an entry. */
static void add_signed_binades(struct record *record, const struct error_tally *tally) {
    double last_negative = -1, last_positive = -1;
    for (int slot = 0, end = 1; slot < BINADE_SLOTS - 1 && record->max_ulp > 0; slot = end++) {
        while (abs(slot_binade(end)) > 8 && slot_binade(end) % 8 != 0)
            end++;
        const double negative = power_above(tally->binades + BINADE_SLOTS + slot, end - slot),
                     positive = power_above(tally->binades + slot, end - slot);
        if (negative != last_negative || positive != last_positive)
            APPEND(record->signed_binades, record->signed_binade_count,
                   (struct signed_binade){slot_binade(slot), negative < 0 ? NAN : negative,
                                          positive < 0 ? NAN : positive});
        last_negative = negative;
        last_positive = positive;
    }
}

/* The kernel as it would stand alone, the number of inputs, and enough of them to tell generators apart. */
static uint64_t stimulus_of(const struct sweep *sweep, int width) {
    char *source = sweep_source(sweep->operation, width);
    uint64_t hash = XXH3_64bits_withSeed(
        &sweep->extent, sizeof sweep->extent,
        random_seed_for(sweep->sampler.special_count + sweep->operation->test->hard_count, source));
    free(source);
    for (uint64_t i = 0; i < 64; i++) {
        struct input input;
        sample(&sweep->sampler, i * 997, &input);
        hash = XXH3_64bits_withSeed(input.bits, (size_t)sweep->operation->operand_count * sizeof *input.bits,
                                    hash);
    }
    return hash;
}

static char *note_for(const struct sweep *sweep, const struct cell_score *score) {
    if (score->cell->right_alone && !score->tally.failures)
        return duplicate("Right in a kernel of its own, but wrong in one shared with other functions.");
    if (sweep->distrusted)
        return duplicate(
            "The device missed a difference between two buffers, so the host compared all outputs.");
    if (score->tally.waived)
        return format("At %" PRIu64 " inputs, %s.", score->tally.waived, sweep->operation->function->waiver);
    return NULL;
}

/* The value of -cl-std that the cell was built with; NULL if it had none. */
static char *language_of(const struct sweep *sweep, const struct cell_score *score) {
    char *options = build_options(&sweep->task->device, score->cell->flag_set);
    const char *option = strstr(options, "-cl-std=");
    char *language = option ? format("%.*s", (int)strcspn(option + 8, " "), option + 8) : NULL;
    free(options);
    return language;
}

static void add_errors(struct record *record, const struct sweep *sweep, const struct cell_score *score) {
    const struct error_tally *tally = &score->tally;
    const double limit = record->limit_ulp = rules_limit_ulp(&score->rules);
    replace_text(&record->limit, limit_words(sweep->operation, &score->rules));
    record->correctly_rounded = score->rules.kind == LIMIT_ROUNDED;
    if (tally->by_ulps.badness >= 0) {
        const double ulps = settle(sweep, score, &tally->by_ulps).finding.ulps;
        record->max_ulp = rounded(isnan(ulps) ? tally->by_ulps.badness : ulps, limit);
    }
    if (rules_vary(&score->rules) && tally->by_share.badness >= 0)
        record->limit_used = rounded(settle(sweep, score, &tally->by_share).finding.share, 1);
    else if (limit > 0)
        record->limit_used = rounded(record->max_ulp / limit, 1);
    if (score->rules.kind == LIMIT_NONE)
        record->not_finite = tally->faults[FAILURE_NOT_FINITE];
}

static void add_verdict(struct record *record, const struct sweep *sweep, const struct cell_score *score) {
    const struct error_tally *tally = &score->tally;
    const struct worst_input *worst = tally->failures                ? &tally->failing
                                      : tally->by_share.badness >= 0 ? &tally->by_share
                                                                     : &tally->by_ulps;
    record->verdict = score->rules.kind == LIMIT_NONE ? VERDICT_MEASURED : VERDICT_PASS;
    if (tally->judged == 0) {
        record->verdict = VERDICT_SKIP;
        replace_text(&record->reason, duplicate("no input has a defined result under these flags"));
    }
    if (worst->badness < 0)
        return;
    const struct settled_input settled = settle(sweep, score, worst);
    add_worst(record, sweep, score, &settled);
    if (!tally->faults[FAILURE_UNWRITTEN] &&
        (settled.finding.standing == IN_BREACH) != (tally->failures > 0)) {
        record->verdict = VERDICT_ERROR;
        replace_text(
            &record->reason,
            duplicate("MPFR and the screening oracle disagree about the worst input: a bug in clgauge"));
    } else if (tally->failures) {
        add_failures(record, score);
        add_symptoms(record, sweep, score);
    }
}

void sweep_report(const struct sweep *sweep, const struct cell_score *score) {
    struct record record = record_blank();
    record.inputs = sweep->made;
    record.all_inputs = sweep->extent.enumerated > 0;
    record.judged = score->tally.judged;
    record.failures = score->tally.failures;
    record.kernel_ns = score->kernel_ns;
    add_errors(&record, sweep, score);
    add_verdict(&record, sweep, score);
    add_distribution(&record, &score->tally);
    add_signed_binades(&record, &score->tally);
    replace_text(&record.note, note_for(sweep, score));
    replace_text(&record.cl_std, language_of(sweep, score));
    replace_text(&record.stimulus, hex_hash(stimulus_of(sweep, score->cell->width)));
    replace_text(&record.digest, hex_hash(score->digest));
    task_record(sweep->task, score->cell->index, &record);
}

void sweep_show_failure(const struct sweep *sweep, uint64_t position, size_t plane) {
    const struct cell_score *score = sweep->scores;
    if (score->tally.failures == 0 || score->tally.failing.position < position)
        return;
    const struct settled_input worst = settle(sweep, score, &score->tally.failing);
    const int r = worst.finding.result;
    const struct accepted_range range =
        accepted_results(sweep->operation, &score->rules, &worst.input, r, worst.got[r], worst.finding.want);
    launch_observer->wrong_element(
        1, (size_t)r * plane / (size_t)type_info[range.type].size + (worst.position - position), range);
}
