#include "harness/explain/trials.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/family.h"

bool has_verdict(const json_t *record, enum verdict verdict) {
    return strcmp(get_string(record, "verdict"), verdict_names[verdict]) == 0;
}

bool has_result(const json_t *record) {
    return has_verdict(record, VERDICT_PASS) || has_verdict(record, VERDICT_MEASURED) ||
           has_verdict(record, VERDICT_FAIL);
}

bool has_failed(const json_t *record) {
    return !has_verdict(record, VERDICT_PASS) && !has_verdict(record, VERDICT_MEASURED) &&
           !has_verdict(record, VERDICT_SKIP);
}

bool have_same_bits(const json_t *a, const json_t *b) {
    return *get_string(a, "digest") && strcmp(get_string(a, "digest"), get_string(b, "digest")) == 0;
}

static bool is_form_of(const json_t *record, const char *variant, int64_t width) {
    return strcmp(get_string(record, "variant"), variant) == 0 && get_integer(record, "width") == width;
}

struct selection {
    const char *test;
    const json_t *subjects; /* NULL for every variant and width */
};

static bool is_selected(const struct job *job, const struct cell *cell, void *context) {
    (void)job;
    const struct selection *selection = context;
    bool selected = !selection->subjects;
    for (size_t i = 0; !selected && i < json_array_size(selection->subjects); i++)
        selected = is_form_of(json_array_get(selection->subjects, i), cell->variant, cell->width);
    return selected && strcmp(cell->test, selection->test) == 0;
}

static void add_jobs(const struct trials *trials, const struct device *device, struct strings sets,
                     struct plan *plan) {
    const struct request *asked = trials->inquiry->request;
    struct request request = {.settings = asked->settings, .widths = asked->widths, .flag_sets = sets};
    strings_add(&request.patterns, trials->test);
    families_plan(&request, device, plan);
    strings_free(&request.patterns);
}

/* Frees the plan. */
static json_t *run_jobs(const struct trials *trials, struct plan *plan, const json_t *subjects) {
    plan_filter(plan, is_selected, &(struct selection){trials->test, subjects});
    for (size_t i = 0; i < plan->job_count; i++) {
        struct job *job = plan->jobs[i];
        job->spec = job->spec ? job->spec : json_object();
        set_bool(job->spec, "explain", true);
    }
    const bool worthwhile = plan_cell_count(plan) > 0 && !trials->inquiry->interrupted;
    json_t *records = worthwhile ? inquiry_run(trials->inquiry, plan) : json_array();
    plan_free(plan);
    return records;
}

static void gather(struct trials *trials, struct plan *plan, const json_t *subjects) {
    json_t *records = run_jobs(trials, plan, subjects);
    json_array_extend(trials->evidence, records);
    json_decref(records);
}

static bool comes_before(const json_t *a, const json_t *b) {
    int order = strverscmp(get_string(a, "variant"), get_string(b, "variant"));
    return order ? order < 0 : get_integer(a, "width") < get_integer(b, "width");
}

static json_t *run_subjects(const struct trials *trials) {
    struct strings sets = {0};
    struct plan plan = {0};
    strings_add(&sets, trials->base);
    add_jobs(trials, trials->device, sets, &plan);
    strings_free(&sets);
    json_t *records = run_jobs(trials, &plan, NULL), *sorted = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        size_t at = json_array_size(sorted);
        while (at > 0 && comes_before(json_array_get(records, i), json_array_get(sorted, at - 1)))
            at--;
        json_array_insert(sorted, at, json_array_get(records, i));
    }
    json_decref(records);
    return sorted;
}

void trials_for_each(struct inquiry *inquiry, const char *test, void (*examine)(struct trials *trials)) {
    enum type type;
    if (!strrchr(test, '/') || !type_named(strrchr(test, '/') + 1, &type))
        type = F32;
    for (size_t d = 0; d < inquiry->session->device_count; d++) {
        for (size_t i = 0; inquiry->session->selected[d] && i < inquiry->flag_sets.count; i++) {
            struct trials trials = {inquiry, &inquiry->session->devices[d], test, inquiry->flag_sets.items[i],
                                    .evidence = json_array()};
            trials.available = toggles_available(trials.device, type, trials.base);
            trials.subjects = run_subjects(&trials);
            if (!inquiry->interrupted && json_array_size(trials.subjects) > 0)
                examine(&trials);
            json_decref(trials.subjects);
            json_decref(trials.evidence);
        }
    }
}

static const json_t *find_evidence(const struct trials *trials, const json_t *subject, int device,
                                   const char *flags) {
    for (size_t i = 0; i < json_array_size(trials->evidence); i++) {
        const json_t *record = json_array_get(trials->evidence, i);
        if (get_integer(record, "device") == device && strcmp(get_string(record, "flags"), flags) == 0 &&
            is_form_of(record, get_string(subject, "variant"), get_integer(subject, "width")))
            return has_verdict(record, VERDICT_SKIP) ? NULL : record;
    }
    return NULL;
}

const json_t *trials_under(const struct trials *trials, const json_t *subject, unsigned change) {
    char *flags = change_flags(trials->base, change);
    const json_t *record = find_evidence(trials, subject, trials->device->id, flags);
    free(flags);
    return record;
}

const json_t *trials_witness(const struct trials *trials, const json_t *subject, int device) {
    return device == trials->device->id ? NULL : find_evidence(trials, subject, device, trials->base);
}

unsigned trials_cure(const struct trials *trials, const json_t *subject, cure_test cured) {
    unsigned changes[CHANGE_COUNT];
    for (size_t i = 1, count = changes_by_size(trials->available, changes); i < count; i++) {
        const json_t *changed = trials_under(trials, subject, changes[i]);
        if (changed && cured(subject, changed))
            return changes[i];
    }
    return 0;
}

void trials_search(struct trials *trials, const json_t *subjects, cure_test cured, int most) {
    unsigned changes[CHANGE_COUNT];
    const size_t count = changes_by_size(trials->available, changes);
    for (size_t next = 1; next < count;) {
        json_t *open = json_array();
        for (size_t i = 0; i < json_array_size(subjects); i++)
            if (!trials_cure(trials, json_array_get(subjects, i), cured))
                json_array_append(open, json_array_get(subjects, i));
        struct strings sets = {0};
        for (int size = __builtin_popcount(changes[next]);
             next < count && __builtin_popcount(changes[next]) == size; next++)
            if (__builtin_popcount(changes[next] & ~TOGGLE_BIT(TOGGLE_RELAXED)) <= most)
                strings_adopt(&sets, change_flags(trials->base, changes[next]));
        struct plan plan = {0};
        if (sets.count)
            add_jobs(trials, trials->device, sets, &plan);
        gather(trials, &plan, open);
        strings_free(&sets);
        json_decref(open);
    }
}

void trials_try(struct trials *trials, unsigned change) {
    json_t *untried = json_array();
    for (size_t i = 0; i < json_array_size(trials->subjects); i++) {
        json_t *subject = json_array_get(trials->subjects, i);
        if (has_result(subject) && !trials_under(trials, subject, change))
            json_array_append(untried, subject);
    }
    struct strings sets = {0};
    struct plan plan = {0};
    strings_adopt(&sets, change_flags(trials->base, change));
    add_jobs(trials, trials->device, sets, &plan);
    gather(trials, &plan, untried);
    strings_free(&sets);
    json_decref(untried);
}

void trials_repeat(struct trials *trials) {
    trials_try(trials, 0);
}

bool trials_say_repeat(const struct trials *trials, const json_t *subject, struct explanation *explanation) {
    const json_t *again = trials_under(trials, subject, 0);
    if (!again)
        return true;
    const bool by_verdict = get_bool(subject, "order_dependent") || !*get_string(subject, "digest");
    const bool same = by_verdict ? strcmp(get_string(subject, "verdict"), get_string(again, "verdict")) == 0
                                 : have_same_bits(subject, again);
    if (same) {
        explanation_say(explanation, "A second run gave the same %s.", by_verdict ? "verdict" : "bits");
    } else {
        explanation_say(explanation, "A second run gave other results, with the verdict %s.",
                        get_string(again, "verdict"));
        explanation_blame(explanation, CAUSE_NONDETERMINISTIC);
    }
    return same;
}

void trials_say_cure(const struct trials *trials, const json_t *subject, unsigned change, const char *goal,
                     struct explanation *explanation) {
    const json_t *cured = trials_under(trials, subject, change);
    char *words = change_words(trials->base, change);
    char *cost =
        cost_words((uint64_t)get_integer(cured, "kernel_ns"), (uint64_t)get_integer(subject, "kernel_ns"));
    explanation_say(explanation, "The smallest change that gives %s is %s. It takes %s.", goal, words, cost);
    free(words);
    free(cost);
}

void trials_call_witnesses(struct trials *trials, const json_t *subjects) {
    const struct session *session = trials->inquiry->session;
    struct strings sets = {0};
    struct plan plan = {0};
    strings_add(&sets, trials->base);
    for (size_t d = 0; d < session->device_count; d++)
        if (&session->devices[d] != trials->device && !session->devices[d].simulated)
            add_jobs(trials, &session->devices[d], sets, &plan);
    gather(trials, &plan, subjects);
    strings_free(&sets);
}

void trials_say_idle(const struct trials *trials, const json_t *subject, struct explanation *explanation) {
    struct strings idle = {0};
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++)
        if ((trials->available & TOGGLE_BIT(toggle)) &&
            have_same_bits(subject, trials_under(trials, subject, TOGGLE_BIT(toggle))))
            strings_adopt(&idle, change_words(trials->base, TOGGLE_BIT(toggle)));
    char *list = strings_join(&idle, "; ");
    if (idle.count)
        explanation_say(explanation,
                        "Each of these leaves every bit as it is, and so does not remove it: %s.", list);
    free(list);
    strings_free(&idle);
}
