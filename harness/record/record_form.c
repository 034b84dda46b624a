/* The JSON of a record: its names and tables, and the makers of its parts. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/record/record.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_SKIP] = "skip",
    [VERDICT_PASS] = "pass",
    [VERDICT_MEASURED] = "measured",
    [VERDICT_FAIL] = "fail",
    [VERDICT_BUILD_ERROR] = "build-error",
    [VERDICT_ERROR] = "error",
    [VERDICT_TIMEOUT] = "timeout",
    [VERDICT_CRASH] = "crash",
};

const char *const mark_names[MARK_COUNT] = {
    [MARK_NONE] = "",       [MARK_NEW] = "new",     [MARK_WORSE] = "worse",
    [MARK_KNOWN] = "known", [MARK_FLAKY] = "flaky", [MARK_FIXED] = "fixed",
};

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_CONTRACTION] = "contraction",
    [CAUSE_DIVIDE_SQRT] = "divide-sqrt",
    [CAUSE_DENORMALS] = "denormals",
    [CAUSE_SUMMATION_ORDER] = "summation-order",
    [CAUSE_BUILTIN_ACCURACY] = "builtin-accuracy",
    [CAUSE_ILL_CONDITIONED] = "ill-conditioned",
    [CAUSE_PRECISION] = "precision",
    [CAUSE_OUT_OF_BOUNDS_READ] = "out-of-bounds-read",
    [CAUSE_OUT_OF_BOUNDS_WRITE] = "out-of-bounds-write",
    [CAUSE_UNWRITTEN_OUTPUT] = "unwritten-output",
    [CAUSE_DATA_RACE] = "data-race",
    [CAUSE_UNINITIALIZED] = "uninitialized",
    [CAUSE_DIVERGENT_BARRIER] = "divergent-barrier",
    [CAUSE_UNDEFINED] = "undefined",
    [CAUSE_RELAXED_MATH] = "relaxed-math",
    [CAUSE_NONDETERMINISTIC] = "nondeterministic",
    [CAUSE_OPTIMIZER] = "optimizer",
    [CAUSE_UNEXPLAINED] = "unexplained",
};

const char *const conclusion_names[CONCLUSION_COUNT] = {
    [CONCLUSION_UNKNOWN] = "unknown", [CONCLUSION_ROUNDING] = "rounding",  [CONCLUSION_KERNEL] = "kernel",
    [CONCLUSION_DEVICE] = "device",   [CONCLUSION_NO_DIFFERENCE] = "none",
};

static const char *const failure_kind_names[FAILURE_KIND_COUNT] = {
    [FAILURE_OTHER] = "",
    [FAILURE_ZERO_SIGN] = "zero-sign",
    [FAILURE_ROUNDING] = "rounding",
    [FAILURE_OVER_LIMIT] = "over-limit",
    [FAILURE_VALUE] = "value",
    [FAILURE_EDGE_CASE] = "edge-case",
    [FAILURE_NOT_FINITE] = "not-finite",
    [FAILURE_UNWRITTEN] = "unwritten",
    [FAILURE_BAD_OPTIONS] = "bad-options",
    [FAILURE_ORACLE_VARIES] = "oracle-varies",
    [FAILURE_UNSUPPORTED] = "unsupported",
    [FAILURE_BEYOND_ROUNDING] = "beyond-rounding",
};

#define OWNER struct worst
static const struct json_field worst_rows[] = {
    {ROW(args), .shown = always},
    {ROW(got)},
    {ROW(want)},
    {ROW(result)},
    {ROW(index)},
    {ROW(lane)},
    {ROW_AS("lanes", lanes, LIST_OF(&form_strings))},
    {ROW(where)},
    {UNKNOWN_FIELDS},
};
static const struct json_form worst_form = {TABLE(FORM_OBJECT, worst_rows)};
#undef OWNER

#define OWNER struct symptom
static const struct json_field symptom_rows[] = {
    {ROW_AS("kind", kind, FORM(NAMES(FORM_NAME, failure_kind_names)))},
    {ROW_AS("class", input_class, FORM(NAMES(FORM_NAME, input_class_names))), .shown = always},
    {ROW(count)},
    {ROW(args)},
    {ROW(got)},
    {ROW(want)},
    {ROW(result)},
    {ROW(ulps)},
    {ROW(limit_used)},
    {UNKNOWN_FIELDS},
};
static const struct json_form symptom_form = {TABLE(FORM_OBJECT, symptom_rows)};
#undef OWNER

#define OWNER struct error_bucket
static const struct json_field bucket_rows[] = {{ROW_NAMED(NULL, edge)}, {ROW_NAMED(NULL, inputs)}};
static const struct json_form bucket_form = {TABLE(FORM_TUPLE, bucket_rows)};
#undef OWNER

#define OWNER struct binade_error
static const struct json_field binade_rows[] = {{ROW_NAMED(NULL, exponent)}, {ROW_NAMED(NULL, max_ulp)}};
static const struct json_form binade_form = {TABLE(FORM_TUPLE, binade_rows)};
#undef OWNER

#define OWNER struct signed_binade
static const struct json_field signed_rows[] = {
    {ROW_NAMED(NULL, exponent)}, {ROW_NAMED(NULL, negative)}, {ROW_NAMED(NULL, positive)}};
static const struct json_form signed_form = {TABLE(FORM_TUPLE, signed_rows)};
#undef OWNER

#define OWNER struct output_figures
static bool was_compared(const void *output) {
    return !form_is_blank(&form_text, &((const OWNER *)output)->got);
}

static const struct json_field output_rows[] = {
    {ROW(arg), .shown = always},
    {ROW(name), .shown = always},
    {ROW(type)},
    {ROW(against)},
    {ROW(tolerance)},
    {ROW(digest)},
    {ROW(failures), .shown = was_compared},
    {ROW(differing), .shown = was_compared},
    {ROW(not_finite)},
    {ROW(max_ulp), .shown = was_compared},
    {ROW(median_ulp), .shown = was_compared},
    {ROW(max_abs), .shown = was_compared},
    {ROW(max_rel), .shown = was_compared},
    {ROW(normwise), .shown = was_compared},
    {ROW(worst_index), .shown = was_compared},
    {ROW(got)},
    {ROW(want)},
    {ROW(saved)},
    {UNKNOWN_FIELDS},
};
static const struct json_form output_form = {TABLE(FORM_OBJECT, output_rows)};
#undef OWNER

#define OWNER struct oracle_origin
static const struct json_field oracle_rows[] = {{ROW(device), .shown = always},
                                                {ROW(name)},
                                                {ROW(platform)},
                                                {ROW(driver)},
                                                {ROW(method)},
                                                {ROW(confirmed_by)},
                                                {UNKNOWN_FIELDS}};
static const struct json_form oracle_form = {TABLE(FORM_OBJECT, oracle_rows)};
#undef OWNER

#define OWNER struct source_location
static const struct json_field location_rows[] = {{ROW(file), .shown = always},
                                                  {ROW(line), .shown = always},
                                                  {ROW(what), .shown = always},
                                                  {ROW(code)},
                                                  {UNKNOWN_FIELDS}};
static const struct json_form location_form = {TABLE(FORM_OBJECT, location_rows)};
#undef OWNER

#define OWNER struct sanitizer_coverage
static const struct json_field coverage_rows[] = {
    {ROW(name)}, {ROW(groups), .shown = always}, {ROW(total_groups)}, {ROW(reason)}, {UNKNOWN_FIELDS}};
static const struct json_form coverage_form = {TABLE(FORM_OBJECT, coverage_rows)};
#undef OWNER

#define OWNER struct model_match
static const struct json_field model_rows[] = {{ROW_NAMED(NULL, name)}, {ROW_NAMED(NULL, matches)}};
static const struct json_form model_form = {TABLE(FORM_TUPLE, model_rows)};
#undef OWNER

#define OWNER struct from_plain
static const struct json_field from_plain_rows[] = {{ROW(values), .shown = always},
                                                    {ROW(differing), .shown = always},
                                                    {ROW(max_relative), .shown = always},
                                                    {UNKNOWN_FIELDS}};
static const struct json_form from_plain_form = {TABLE(FORM_OBJECT, from_plain_rows)};
#undef OWNER

#define OWNER struct workload_details
static bool was_explained(const void *workload) {
    return ((const OWNER *)workload)->runs > 0;
}

static const struct json_field workload_rows[] = {
    {ROW(max_relative)},
    {ROW(max_absolute)},
    {ROW(condition)},
    {ROW(growth)},
    {ROW(backward_error)},
    {ROW(backward_bound)},
    {ROW(wrong)},
    {ROW(primes)},
    {ROW(first_wrong)},
    {ROW(single_launch_ns)},
    {ROW_AS("forgiven", forgiven, FORM(.kind = FORM_BOOL, .size = sizeof(int), .blank = NO_INDEX))},
    {ROW_AS("models", models, MAP_OF(&model_form)), .shown = was_explained},
    {ROW(order_matters), .shown = was_explained},
    {ROW(runs)},
    {ROW(runs_unlike_first), .shown = was_explained},
    {ROW_AS("from_plain", from_plain, &from_plain_form), .shown = was_explained},
};
static const struct json_form workload_form = {TABLE(FORM_OBJECT, workload_rows)};
#undef OWNER

#define OWNER struct stress_mismatch
static const struct json_field mismatch_rows[] = {
    {ROW(process), .shown = always},
    {ROW(block)},
    {ROW(offset)},
    {ROW_AS("flipped_bits", flipped_bits, LIST_OF(&form_int))},
    {ROW(note), .shown = always},
    {ROW(replay)},
    {UNKNOWN_FIELDS},
};
static const struct json_form mismatch_form = {TABLE(FORM_OBJECT, mismatch_rows)};
#undef OWNER

#define OWNER struct lost_process
static const struct json_field lost_rows[] = {{ROW(process), .shown = always},
                                              {ROW(pid), .shown = always},
                                              {ROW(kind)},
                                              {ROW(rounds), .shown = always},
                                              {ROW(reason)},
                                              {ROW(output)},
                                              {UNKNOWN_FIELDS}};
static const struct json_form lost_form = {TABLE(FORM_OBJECT, lost_rows)};
#undef OWNER

#define OWNER struct stress_details
static bool is_stage(const void *stress) {
    return !isnan(((const OWNER *)stress)->seconds);
}

static bool was_launched(const void *stress) {
    return ((const OWNER *)stress)->launches > 0;
}

static const struct json_field stress_rows[] = {
    {ROW(total_kernel_ns), .shown = was_launched},
    {ROW(launches)},
    {ROW(wrong_launches), .shown = was_launched},
    {ROW_AS("mismatch", mismatch, POINTER_TO(&mismatch_form))},
    {ROW(finished), .shown = is_stage},
    {ROW(seconds)},
    {ROW(rounds), .shown = is_stage},
    {ROW(memory), .shown = is_stage},
    {ROW(ecc_corrected)},
    {ROW(ecc_uncorrected)},
    {ROW_AS("lost", lost, LIST_OF(&lost_form)), .shown = is_stage},
    {ROW(processes)},
};
static const struct json_form stress_form = {TABLE(FORM_OBJECT, stress_rows)};
#undef OWNER

#define OWNER struct record
static bool is_one_cell(const void *record) {
    return ((const OWNER *)record)->folded.width_count == 0;
}

/* A compact file has no blank figures. */
static bool has_figures(const void *owner) {
    const OWNER *record = owner;
    return (record->inputs || record->output_count || record->kernel_ns) && !record->in_compact_file;
}

static bool judged_nothing(const void *record) {
    return has_figures(record) && ((const OWNER *)record)->verdict == VERDICT_SKIP &&
           !((const OWNER *)record)->stress;
}

static bool names_operation(const void *record) {
    return !form_is_blank(&form_text, &((const OWNER *)record)->operation) &&
           !((const OWNER *)record)->in_compact_file;
}

static bool was_concluded(const void *record) {
    return ((const OWNER *)record)->conclusion != CONCLUSION_NONE;
}

static bool tells_causes(const void *record) {
    return was_concluded(record) || ((const OWNER *)record)->unknown_causes.count;
}

_Static_assert(offsetof(OWNER, unknown_causes) - offsetof(OWNER, causes) ==
                   offsetof(struct form_name_set, others),
               "the two make a form_name_set");

static void derive_record(void *value) {
    OWNER *record = value;
    replace_text(&record->flags_key, *record->flags ? flags_key(record->flags) : NULL);
}

/* Baselines are under version control, so the rows that they keep stay in this order. */
static const struct json_field record_rows[] = {
    {ROW(test)},
    {ROW(variant), .shown = always},
    {ROW_AS("device", device, &form_id)},
    {ROW(flags), .shown = is_one_cell},
    {ROW_NAMED("flags", folded.flags)},
    {ROW(width), .shown = is_one_cell},
    {ROW_AS("width", folded.widths, LIST_OF(&form_id))},
    {ROW_AS("verdict", verdict, FORM(NAMES(FORM_NAME, verdict_names), .blank = VERDICT_COUNT))},
    {ROW_AS("baseline", mark, FORM(NAMES(FORM_NAME, mark_names)))},
    {ROW(flaky)},
    {ROW(verdict_only)},
    {ROW(order_dependent)},
    {ROW(reason)},
    {ROW_AS("failure_kind", failure_kind, FORM(NAMES(FORM_NAME, failure_kind_names)))},
    {ROW(fault)},
    {ROW(other_faults)},
    {ROW(only_packed)},
    {ROW(claimed)},
    {ROW(observed)},
    {ROW(source)},
    {ROW(failures), .shown = has_figures},
    {ROW(not_finite)},
    {ROW(max_ulp), .shown = has_figures},
    {ROW(limit_ulp), .shown = has_figures},
    {ROW(limit_used)},
    {ROW(limit)},
    {ROW(correctly_rounded)},
    {ROW(brief)},
    {ROW_AS("causes", causes, FORM(NAMES(FORM_NAME_SET, cause_names))), .shown = tells_causes},
    {ROW_NAMED(NULL, unknown_causes)},
    {ROW_AS("worst", worst, POINTER_TO(&worst_form))},
    {ROW_AS("symptoms", symptoms, LIST_OF(&symptom_form))},
    {ROW(inputs), .shown = has_figures},
    {ROW(all_inputs)},
    {ROW(judged), .shown = judged_nothing},
    {ROW(digest)},
    {ROW(stimulus)},
    {ROW_NAMED("stimulus", folded.stimuli)},
    {ROW(kernel_ns)},
    {ROW(note)},
    {ROW(cl_std)},
    {ROW(build_log)},
    {ROW(driver_output)},
    {ROW(deadline)},
    {ROW(operation)},
    {ROW(literals), .shown = names_operation},
    {ROW(group_size)},
    {ROW(kernel_lines)},
    {ROW(kernel_bytes)},
    {ROW(signature)},
    {ROW(ingredient)},
    {ROW(shrunk)},
    {ROW_AS(NULL, workload, POINTER_TO(&workload_form))},
    {ROW_AS(NULL, stress, POINTER_TO(&stress_form))},
    {ROW_AS("outputs", outputs, LIST_OF(&output_form))},
    {ROW_AS("oracle", oracle, POINTER_TO(&oracle_form))},
    {ROW_AS("sanitizer", sanitizer, POINTER_TO(&coverage_form))},
    {ROW_AS("locations", locations, LIST_OF(&location_form))},
    {ROW(argument)},
    {ROW(expected_failure)},
    {ROW(licensed)},
    {ROW(earlier_stages)},
    {ROW(first_divergence)},
    {ROW(first_failure)},
    {ROW(kernel)},
    {ROW(kernel_line)},
    {ROW(recorded_misses)},
    {ROW_AS("conclusion", conclusion, FORM(NAMES(FORM_NAME, conclusion_names), .blank = CONCLUSION_NONE))},
    {ROW(findings), .shown = was_concluded},
    {ROW(fix)},
    {ROW(amplification)},
    {ROW_AS("plain_flags", plain_flags, &form_nullable_text)},
    {ROW_AS("fastest_flags", fastest_flags, &form_nullable_text)},
    {ROW_AS("agrees_under", agrees_under, &form_nullable_text)},
    {ROW_AS("histogram", histogram, LIST_OF(&bucket_form)), .bulky = true},
    {ROW_AS("binades", binades, LIST_OF(&binade_form)), .bulky = true},
    {ROW_AS("signed_binades", signed_binades, LIST_OF(&signed_form)), .bulky = true},
    {ROW_NAMED(NULL, flags_key)},
    {UNKNOWN_FIELDS},
};
const struct json_form record_form = {TABLE(FORM_OBJECT, record_rows), .derive = derive_record};

void record_drop_worst(struct record *record) {
    form_free(POINTER_TO(&worst_form), &record->worst);
}

struct worst *record_set_worst_words(struct record *record, const char *got, const char *want, char *where) {
    struct worst *worst = form_new(&worst_form);
    worst->got = duplicate(got);
    worst->want = duplicate(want);
    replace_text(&worst->where, where);
    record_drop_worst(record);
    return record->worst = worst;
}

struct worst *record_set_worst(struct record *record, enum type type, real got, real want, char *where) {
    /* An integer result that may be anything is wanted as NaN. */
    char *got_text = value_text(type, got), *want_text = value_text(isnan(want) ? F32 : type, want);
    record_set_worst_words(record, got_text, want_text, where);
    free(got_text);
    free(want_text);
    return record->worst;
}

struct symptom *record_add_symptom(struct record *record) {
    return form_append(&symptom_form, &record->symptoms);
}

struct output_figures *record_add_output(struct record *record) {
    return form_append(&output_form, &record->outputs);
}

void record_add_location(struct record *record, const char *file, int line, const char *what) {
    for (size_t i = 0; i < record->location_count; i++)
        if (record->locations[i].line == line && strcmp(record->locations[i].file, file) == 0)
            return;
    struct source_location *location = form_append(&location_form, &record->locations);
    location->file = duplicate(file);
    location->line = line;
    location->what = duplicate(what);
}

struct sanitizer_coverage *record_sanitizer(struct record *record) {
    return record->sanitizer ? record->sanitizer : (record->sanitizer = form_new(&coverage_form));
}

struct oracle_origin *record_oracle(struct record *record) {
    return record->oracle ? record->oracle : (record->oracle = form_new(&oracle_form));
}

struct workload_details *record_workload(struct record *record) {
    return record->workload ? record->workload : (record->workload = form_new(&workload_form));
}

struct stress_details *record_stress(struct record *record) {
    return record->stress ? record->stress : (record->stress = form_new(&stress_form));
}

struct stress_mismatch *record_mismatch(struct record *record) {
    struct stress_details *stress = record_stress(record);
    return stress->mismatch ? stress->mismatch : (stress->mismatch = form_new(&mismatch_form));
}
