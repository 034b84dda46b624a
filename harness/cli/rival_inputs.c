#include "harness/cli/rival_inputs.h"

#include <string.h>

#include "harness/sweep/one_input.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"

/* The records that the jobs of a plan may amend, in the jobs' order. */
struct rivalry {
    struct plan plan;
    struct record **records;
    size_t count;
};

/* Equal digests mean equal searches, but a baseline may hold a worse input from an earlier driver. */
static bool are_rivals(const struct record *own, const struct record *other) {
    return own && *own->digest && input_found_by(other) &&
           (strcmp(own->digest, other->digest) != 0 || other->max_ulp > own->max_ulp ||
            other->limit_used > own->limit_used || is_failure(other->verdict) > is_failure(own->verdict));
}

bool has_rival_inputs(const struct diff *diff) {
    for (const struct device_pair *pair = diff->pairs; pair && pair < diff->pairs + diff->pair_count; pair++)
        for (size_t i = 0; i < pair->new_cells.count; i++)
            if (are_rivals(&pair->new_cells.items[i], pair->earlier[i]) ||
                are_rivals(pair->earlier[i], &pair->new_cells.items[i]))
                return true;
    return false;
}

static bool same_environment(const struct device *a, const struct device *b) {
    bool same = a->environment && b->environment && a->environment->count == b->environment->count;
    for (size_t i = 0; same && i < a->environment->count; i++)
        same = strings_contain(b->environment, a->environment->items[i]);
    return same;
}

/* The same model under the same driver, set up alike; NULL if this machine has none. */
static const struct device *device_here(const struct session *session, const struct device *recorded) {
    const unsigned alike = LIKE_NAME | LIKE_PLATFORM | LIKE_DRIVER;
    for (size_t i = 0; i < session->device_count; i++)
        if ((device_likeness(recorded, &session->devices[i], false) & alike) == alike &&
            same_environment(recorded, &session->devices[i]))
            return &session->devices[i];
    return NULL;
}

static void plan_try(struct rivalry *rivalry, const struct device *device, struct results *side,
                     const struct record *own, const struct record *other) {
    if (!device || !are_rivals(own, other))
        return;
    plan_one_input(&rivalry->plan, device->id, own, input_found_by(other));
    APPEND(rivalry->records, rivalry->count, &side->records[own - side->records]);
}

static bool is_worse_try(const struct record *tried, const struct record *own) {
    if (!tried->worst || tried->verdict > VERDICT_FAIL ||
        is_failure(own->verdict) > is_failure(tried->verdict))
        return false;
    return is_failure(tried->verdict) > is_failure(own->verdict) ||
           (isnan(own->limit_used) ? tried->max_ulp > own->max_ulp : tried->limit_used > own->limit_used);
}

/* What tells of the search as a whole stays. */
static void on_try(void *context, const struct job *job, struct record *tried) {
    const struct rivalry *rivalry = context;
    size_t place = 0;
    while (rivalry->plan.jobs[place] != job)
        place++;
    struct record *own = rivalry->records[place];
    if (!is_worse_try(tried, own))
        return;
    struct record amended = *own;
    amended.verdict = tried->verdict;
    amended.max_ulp = fmax(own->max_ulp, tried->max_ulp);
    amended.limit_used = fmax(own->limit_used, tried->limit_used);
    amended.worst = tried->worst;
    amended.note = (char *)RIVAL_INPUT_NOTE;
    if (is_failure(tried->verdict) && !is_failure(own->verdict)) {
        amended.failures = tried->symptoms->count = 1;
        amended.failure_kind = tried->failure_kind;
        amended.reason = (char *)"the worst input of the other driver fails here too";
        amended.symptoms = tried->symptoms;
        amended.symptom_count = 1;
    }
    amended = record_copy(&amended);
    record_free(own);
    *own = amended;
}

void try_rival_inputs(struct session *session, const struct diff *diff, struct results *old,
                      struct results *new) {
    struct rivalry rivalry = {0};
    for (const struct device_pair *pair = diff->pairs; pair && pair < diff->pairs + diff->pair_count;
         pair++) {
        if (!pair->old_device || !pair->new_device)
            continue;
        const struct device *earlier = old ? device_here(session, pair->old_device) : NULL,
                            *later = new ? device_here(session, pair->new_device) : NULL;
        for (size_t i = 0; i < pair->new_cells.count; i++) {
            plan_try(&rivalry, earlier, old, pair->earlier[i], &pair->new_cells.items[i]);
            plan_try(&rivalry, later, new, &pair->new_cells.items[i], pair->earlier[i]);
        }
    }
    if (rivalry.count)
        session_run(session, &rivalry.plan, (struct listener){.result = on_try, .context = &rivalry});
    if (old)
        faults_derive(old);
    if (new)
        faults_derive(new);
    plan_free(&rivalry.plan);
    free(rivalry.records);
}
