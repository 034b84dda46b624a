#include "harness/check/lab.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

enum { REPEATS = 4 }; /* launches beyond the usual two: for variation, and for a steadier time */

bool sample_is(struct sample sample, enum verdict verdict) {
    return strcmp(get_string(sample.record, "verdict"), verdict_names[verdict]) == 0;
}

bool sample_ran(struct sample sample) {
    return json_object_get(sample.record, "outputs") != NULL;
}

bool sample_holds(struct sample sample) {
    return sample_is(sample, VERDICT_PASS) ||
           (sample_is(sample, VERDICT_MEASURED) && !json_object_get(sample.record, "licensed"));
}

unsigned sample_faults(struct sample sample) {
    return causes_from_json(json_object_get(sample.record, "causes")) & ~CAUSE_BIT(CAUSE_NONDETERMINISTIC);
}

bool samples_agree(struct sample a, struct sample b) {
    return sample_ran(a) && strcmp(get_string(a.record, "digest"), get_string(b.record, "digest")) == 0;
}

double sample_most(struct sample sample, const char *key) {
    const json_t *outputs = json_object_get(sample.record, "outputs");
    double most = 0;
    for (size_t i = 0; i < json_array_size(outputs); i++)
        most = fmax(most, get_number(json_array_get(outputs, i), key));
    return most;
}

static json_t *entry_of_run(const struct lab *lab, size_t place, int device, const char *flags,
                            unsigned how) {
    char *sorted = flags_key(flags), *key = format("%zu %d %u %s", place, device, how, sorted);
    if (!json_object_get(lab->samples, key))
        json_object_set_new_nocheck(lab->samples, key, json_object());
    json_t *entry = json_object_get(lab->samples, key);
    free(key);
    free(sorted);
    return entry;
}

/* Tests that are sound go along, since the build is what costs. `place` is past the end for all tests. */
static void add_run(struct lab *lab, struct plan *plan, json_t *entries, size_t place,
                    const struct device *device, const char *flags, unsigned how) {
    const size_t count = larger(lab->user_case->program.file.test_count, 1);
    if (place < count && json_object_get(entry_of_run(lab, place, device->id, flags, how), "record"))
        return;
    struct job *job = case_add_job(plan, CASE_JOB, lab->user_case, device->id);
    const char *directory = how & RUN_KEPT ? case_keep_outputs(job, lab->inquiry->session) : "";
    set_bool(job->spec, "strict", how & RUN_STRICT);
    set_integer(job->spec, "repeats", REPEATS);
    if (lab->oracle_plan.job_count)
        case_use_oracle(job, lab->oracle_plan.jobs[0]);
    for (size_t t = 0; t < count; t++) {
        json_t *entry = entry_of_run(lab, t, device->id, flags, how);
        bool wanted = place >= count || t == place || (lab->sound[t] && lab->sound[place]);
        if (!wanted || json_object_get(entry, "record"))
            continue;
        case_add_cell(job, lab->user_case, t, device, flags);
        set_string(entry, "directory", directory);
        json_array_append(entries, entry);
    }
}

static bool is_of_cell(const json_t *record, const struct job *job, const struct cell *cell) {
    return get_integer(record, "device") == job->device &&
           strcmp(get_string(record, "test"), cell->test) == 0 &&
           strcmp(get_string(record, "flags"), cell->flags) == 0;
}

/* `entries` are in the order of the plan's cells. Frees both. */
static void carry_out(struct lab *lab, struct plan *plan, json_t *entries) {
    json_t *records = plan->job_count ? inquiry_run(lab->inquiry, plan) : NULL;
    for (size_t j = 0, next = 0; j < plan->job_count; j++) {
        const struct job *job = plan->jobs[j];
        for (size_t c = 0; c < job->cell_count; c++, next++) {
            for (size_t r = 0; r < json_array_size(records); r++) {
                json_t *record = json_array_get(records, r);
                if (!is_of_cell(record, job, &job->cells[c]))
                    continue;
                case_amend(NULL, job, record);
                json_object_set(json_array_get(entries, next), "record", record);
            }
        }
    }
    json_decref(records);
    json_decref(entries);
    plan_free(plan);
}

void lab_prepare(struct lab *lab, size_t place, const struct device *device, const struct strings *flag_sets,
                 unsigned how) {
    struct plan plan = {0};
    json_t *entries = json_array();
    for (size_t i = 0; i < flag_sets->count; i++)
        add_run(lab, &plan, entries, place, device, flag_sets->items[i], how);
    carry_out(lab, &plan, entries);
}

struct sample lab_run(struct lab *lab, size_t place, const struct device *device, const char *flags,
                      unsigned how) {
    struct strings sets = {0};
    flag_sets_add(&sets, flags);
    lab_prepare(lab, place, device, &sets, how);
    const json_t *entry = entry_of_run(lab, place, device->id, flags, how);
    strings_free(&sets);
    return (struct sample){json_object_get(entry, "record"), get_string(entry, "directory")};
}

struct sample lab_base(struct lab *lab, size_t place, const struct device *device) {
    return lab_run(lab, place, device, lab->base, RUN_KEPT);
}

static struct sample plain_on(struct lab *lab, size_t place, const struct device *device, const char *extra) {
    if (!device)
        return (struct sample){0};
    char *flags =
        format("%s contract-off -cl-opt-disable %s %s", lab->defining, extra,
               device->floats[F32].rounded_divide_sqrt ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    struct sample sample = lab_run(lab, place, device, flags, RUN_KEPT | RUN_STRICT);
    free(flags);
    return sample;
}

struct sample lab_plain(struct lab *lab, size_t place, const char *extra) {
    return plain_on(lab, place, lab->oracle, extra);
}

enum { BEST_WITNESS = 3, NO_WITNESS = -1 };

/* A GPU that the user did not select is left alone. */
static int witness_rank(const struct lab *lab, const struct device *other, const struct device *device) {
    if (strcmp(other->platform, device->platform) == 0 ||
        !(other->is_cpu || lab->inquiry->session->selected[other->id]))
        return NO_WITNESS;
    return other->simulated ? 0 : other == lab->oracle ? BEST_WITNESS : 1 + other->floats[F32].denormals;
}

static struct sample first_witness(struct lab *lab, size_t place, const struct device *device,
                                   bool must_hold) {
    const struct session *session = lab->inquiry->session;
    for (int rank = BEST_WITNESS; rank > NO_WITNESS; rank--) {
        for (size_t i = 0; i < session->device_count; i++) {
            if (witness_rank(lab, &session->devices[i], device) != rank)
                continue;
            struct sample sample = plain_on(lab, place, &session->devices[i], "");
            if (must_hold ? sample_holds(sample) : !sample_is(sample, VERDICT_SKIP))
                return sample;
        }
    }
    return (struct sample){0};
}

struct sample lab_witness(struct lab *lab, size_t place, const struct device *device) {
    return first_witness(lab, place, device, false);
}

struct sample lab_defender(struct lab *lab, size_t place, const struct device *device) {
    struct sample sample = first_witness(lab, place, device, true);
    return sample.record ? sample : lab_witness(lab, place, device);
}

static void run_oracle(struct lab *lab) {
    const struct case_file *file = &lab->user_case->program.file;
    struct job *job = case_add_job(&lab->oracle_plan, ORACLE_JOB, lab->user_case, lab->oracle->id);
    case_keep_outputs(job, lab->inquiry->session);
    for (size_t t = 0; t < file->test_count; t++)
        if (test_uses_oracle(&file->tests[t]))
            case_add_cell(job, lab->user_case, t, lab->oracle, lab->defining);
    json_t *records = inquiry_run(lab->inquiry, &lab->oracle_plan);
    for (size_t r = 0; r < json_array_size(records); r++)
        case_note_oracle(NULL, job, json_array_get(records, r));
    json_decref(records);
}

void lab_open(struct lab *lab, struct inquiry *inquiry, const struct user_case *user_case, const char *base) {
    const struct session *session = inquiry->session;
    const size_t count = larger(user_case->program.file.test_count, 1);
    struct error ignored;
    *lab = (struct lab){.inquiry = inquiry,
                        .user_case = user_case,
                        .base = base,
                        .defining = defining_flags(base),
                        .oracle = oracle_device(session, inquiry->oracle, &ignored),
                        .samples = json_object(),
                        .sound = allocate(count, sizeof(bool))};
    if (lab->oracle && user_case_uses_oracle(user_case))
        run_oracle(lab);
    struct plan plan = {0};
    json_t *entries = json_array();
    for (size_t d = 0; d < session->device_count; d++)
        if (session->selected[d])
            add_run(lab, &plan, entries, count, &session->devices[d], base, RUN_KEPT);
    carry_out(lab, &plan, entries);
    for (size_t t = 0; t < count && !inquiry->interrupted; t++) {
        lab->sound[t] = true;
        for (size_t d = 0; d < session->device_count; d++) {
            struct sample sample =
                session->selected[d] ? lab_base(lab, t, &session->devices[d]) : (struct sample){0};
            if (sample.record && !sample_is(sample, VERDICT_SKIP) &&
                (!sample_ran(sample) || sample_faults(sample)))
                lab->sound[t] = false;
        }
    }
}

void lab_close(struct lab *lab) {
    plan_free(&lab->oracle_plan);
    json_decref(lab->samples);
    free(lab->defining);
    free(lab->sound);
}
