/* From a cell's tally to its record. Every reported error is settled by MPFR here. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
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

static json_t *operands_json(const struct operation *operation, const struct input *input) {
    json_t *operands = json_array();
    for (int k = 0; k < operation->operand_count; k++) {
        char *text = isnan(input->x[k]) && signbit(input->x[k])
                         ? duplicate("-nan")
                         : value_text(operation->operands[k], input->x[k]);
        json_array_append_new(operands, json_string(text));
        free(text);
    }
    return operands;
}

/* A fault may need the other lanes of its vector, so a failure lists them all. */
static void add_lanes(json_t *worst, struct text *where, const struct sweep *sweep, int width,
                      uint64_t position) {
    json_t *lanes = json_array();
    const uint64_t lane = position % (uint64_t)width;
    text_add(where, "%slane %" PRIu64 " of %d", where->length ? ", " : "", lane, width);
    for (int i = 0; i < width; i++) {
        struct input input;
        input_at(sweep, position - lane + (uint64_t)i, &input);
        json_array_append_new(lanes, operands_json(sweep->operation, &input));
        if (sweep->operation->operand_count == 1 && width <= 4)
            text_add(where, "%s%s", i ? ", " : ": ",
                     json_string_value(json_array_get(json_array_get(lanes, (size_t)i), 0)));
    }
    set_integer(worst, "lane", (int64_t)lane);
    json_object_set_new(worst, "lanes", lanes);
}

/* The one legal result where there is only one; else the exact result to a double's precision. */
static char *want_text(enum type type, const struct rules *rules, real exact) {
    if (!type_info[type].is_float)
        return value_text(isnan(exact) ? F32 : type, exact);
    const bool only_one = rules->kind == LIMIT_EXACT || rules->kind == LIMIT_ROUNDED;
    return value_text(type,
                      only_one ? round_to(type, exact, rules->rounding) : round_to(F64, exact, TO_NEAREST));
}

static json_t *worst_json(const struct sweep *sweep, const struct cell_score *score,
                          const struct settled_input *settled) {
    const struct operation *operation = sweep->operation;
    const int result = settled->finding.result;
    json_t *worst = json_pack("{so}", "args", operands_json(operation, &settled->input));
    set_owned_string(worst, "got", value_text(operation->results[result], settled->got[result]));
    set_owned_string(worst, "want",
                     want_text(operation->results[result], &score->rules, settled->finding.want));
    struct text where = {0};
    if (operation->result_count > 1) {
        set_integer(worst, "result", result);
        if (operation->lanes > 1)
            text_add(&where, "component %d", result);
        else
            text_add(&where, "%s", result ? "the result through the pointer" : "the returned value");
    }
    if (score->tally.failures && score->cell->width > 1 && operation->lanes == 1)
        add_lanes(worst, &where, sweep, score->cell->width, settled->position);
    if (where.length)
        set_string(worst, "where", where.data);
    free(where.data);
    return worst;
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

static double limit_in_ulps(const struct rules *rules) {
    if (rules->kind == LIMIT_NONE || rules_vary(rules))
        return NAN;
    return rules->kind == LIMIT_ROUNDED ? (rules->rounding == TO_NEAREST ? 0.5 : 1) : rules->bound.ulps;
}

static char *failure_reason(const struct cell_score *score, const char *words, double max_ulp) {
    static const char *const faults[FAULT_COUNT] = {
        [FAULT_ZERO_SIGN] = "the wrong sign of zero",
        [FAULT_ROUNDING] = "a result that is not correctly rounded",
        [FAULT_OVER_LIMIT] = "an error over the limit",
        [FAULT_VALUE] = "a wrong value",
        [FAULT_EDGE_CASE] = "another result than the prescribed one",
        [FAULT_NOT_FINITE] = "a wrong or missing NaN or infinity",
        [FAULT_UNWRITTEN] = "no result: the output was not written",
    };
    const struct error_tally *tally = &score->tally;
    struct text reason = {0};
    for (int fault = FAULT_COUNT - 1; fault > NO_FAULT; fault--) {
        if (tally->faults[fault] == 0)
            continue;
        if (reason.length == 0)
            text_add(&reason, "of %" PRIu64 " inputs, ", tally->judged);
        else
            text_add(&reason, "; ");
        text_add(&reason, "%" PRIu64 " gave %s", tally->faults[fault], faults[fault]);
        if (fault == FAULT_OVER_LIMIT && *words)
            text_add(&reason, " (%s)", words);
        else if (fault == FAULT_OVER_LIMIT)
            text_add(&reason, " (%.5g ulp, where %g are allowed)", max_ulp, score->rules.bound.ulps);
    }
    if (score->cell->right_alone)
        text_add(&reason, "; it is right in a kernel of its own, so the compiler is wrong about the kernel "
                          "that this run shares among functions: only the same selection of tests shows it");
    return text_take(&reason);
}

static json_t *pair(double first, double second) {
    json_t *holder = json_object();
    set_number(holder, "first", first);
    set_number(holder, "second", second);
    json_t *both = json_pack("[OO]", json_object_get(holder, "first"), json_object_get(holder, "second"));
    json_decref(holder);
    return both;
}

static void add_distribution(json_t *fields, const struct error_tally *tally) {
    json_t *histogram = json_array(), *binades = json_array();
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        if (tally->histogram[bucket]) {
            json_t *entry = pair(bucket_edge(bucket), 0);
            json_array_set_new(entry, 1, json_integer((json_int_t)tally->histogram[bucket]));
            json_array_append_new(histogram, entry);
        }
    }
    double last = -1;
    for (int slot = 0; slot < BINADE_SLOTS - 1; slot++) {
        char digits[32];
        snprintf(digits, sizeof digits, tally->binades[slot] < 10 ? "%.1f" : "%.1e",
                 (double)tally->binades[slot]);
        double error = strtod(digits, NULL);
        if (error != last)
            json_array_append_new(binades, pair(slot_binade(slot), error < 0 ? NAN : error));
        last = error;
    }
    json_object_set_new(fields, "histogram", histogram);
    json_object_set_new(fields, "binades", binades);
}

/* The kernel as it would stand alone, the number of inputs, and enough of them to tell generators apart. */
static uint64_t stimulus_of(const struct sweep *sweep, int width) {
    char *source = sweep_source(sweep->operation, width);
    uint64_t hash = XXH3_64bits_withSeed(&sweep->extent, sizeof sweep->extent,
                                         random_seed_for(sweep->sampler.special_count, source));
    free(source);
    for (uint64_t i = 0; i < 64; i++) {
        struct input input;
        sample(&sweep->sampler, i * 997, &input);
        hash = XXH3_64bits_withSeed(input.bits, (size_t)sweep->operation->operand_count * sizeof *input.bits,
                                    hash);
    }
    return hash;
}

static void add_remarks(json_t *fields, const struct sweep *sweep, const struct cell_score *score) {
    const struct error_tally *tally = &score->tally;
    if (score->rules.kind == LIMIT_NONE && tally->faults[FAULT_NOT_FINITE])
        set_integer(fields, "not_finite", (int64_t)tally->faults[FAULT_NOT_FINITE]);
    if (score->cell->right_alone && !tally->failures)
        set_string(fields, "note",
                   "Right in a kernel of its own, but wrong in one shared with other functions.");
    else if (sweep->distrusted)
        set_string(fields, "note",
                   "The device missed a difference between two buffers, so the host compared all outputs.");
    else if (tally->waived)
        set_owned_string(
            fields, "note",
            format("At %" PRIu64 " inputs, %s.", tally->waived, sweep->operation->function->waiver));
    char *options = build_options(&sweep->task->device, score->cell->flag_set);
    const char *language = strstr(options, "-cl-std=");
    if (language)
        set_owned_string(fields, "cl_std", format("%.*s", (int)strcspn(language + 8, " "), language + 8));
    free(options);
}

/* Returns max_ulp. */
static double add_errors(json_t *fields, const struct sweep *sweep, const struct cell_score *score) {
    const struct error_tally *tally = &score->tally;
    const double limit = limit_in_ulps(&score->rules);
    double max_ulp = tally->by_ulps.badness < 0 ? NAN : settle(sweep, score, &tally->by_ulps).finding.ulps;
    max_ulp =
        rounded(isnan(max_ulp) && tally->by_ulps.badness >= 0 ? tally->by_ulps.badness : max_ulp, limit);
    set_number(fields, "max_ulp", max_ulp);
    set_number(fields, "limit_ulp", limit);
    if (rules_vary(&score->rules) && tally->by_share.badness >= 0)
        set_number(fields, "limit_used", rounded(settle(sweep, score, &tally->by_share).finding.share, 1));
    else if (limit > 0)
        set_number(fields, "limit_used", rounded(max_ulp / limit, 1));
    if (score->rules.kind == LIMIT_ROUNDED)
        set_bool(fields, "correctly_rounded", true);
    return max_ulp;
}

void sweep_report(const struct sweep *sweep, const struct cell_score *score) {
    const struct error_tally *tally = &score->tally;
    json_t *fields = json_object();
    set_integer(fields, "inputs",
                (int64_t)(sweep->extent.enumerated ? sweep->extent.enumerated : sweep->extent.sampled));
    set_integer(fields, "judged", (int64_t)tally->judged);
    set_integer(fields, "failures", (int64_t)tally->failures);
    const double max_ulp = add_errors(fields, sweep, score);
    char *words = limit_words(sweep->operation, &score->rules), *reason = NULL;
    if (*words)
        set_string(fields, "limit", words);

    enum verdict verdict = score->rules.kind == LIMIT_NONE ? VERDICT_MEASURED : VERDICT_PASS;
    const struct worst_input *kept = tally->failures                ? &tally->failing
                                     : tally->by_share.badness >= 0 ? &tally->by_share
                                                                    : &tally->by_ulps;
    if (kept->badness >= 0) {
        const struct settled_input settled = settle(sweep, score, kept);
        json_object_set_new(fields, "worst", worst_json(sweep, score, &settled));
        if (tally->failures) {
            verdict = VERDICT_FAIL;
            reason = failure_reason(score, words, max_ulp);
        }
        if (!tally->faults[FAULT_UNWRITTEN] &&
            (settled.finding.standing == IN_BREACH) != (tally->failures > 0)) {
            free(reason);
            verdict = VERDICT_ERROR;
            reason =
                duplicate("MPFR and the screening oracle disagree about the worst input: a bug in clgauge");
        }
    } else if (tally->judged == 0) {
        verdict = VERDICT_SKIP;
        reason = duplicate("no input has a defined result under these flags");
    }
    add_remarks(fields, sweep, score);
    set_hash(fields, "stimulus", stimulus_of(sweep, score->cell->width));
    set_hash(fields, "digest", score->digest);
    set_integer(fields, "kernel_ns", (int64_t)score->kernel_ns);
    add_distribution(fields, tally);
    task_report(sweep->task, score->cell->index, verdict, reason, fields);
    free(reason);
    free(words);
}
