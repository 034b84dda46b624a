#include "harness/sweep/one_input.h"

#include <string.h>

#include "harness/base/operation.h"
#include "harness/record/form.h"

const struct strings *input_found_by(const struct record *record) {
    return record && strcmp(record->variant, SEARCH_VARIANT) == 0 && record->worst &&
                   record->worst->args.count
               ? &record->worst->args
               : NULL;
}

struct job *plan_one_input(struct plan *plan, int device, const struct record *search,
                           const struct strings *operands) {
    struct job *job = plan_add_job(plan, "sweep", device, form_to_json(&form_strings, operands));
    job_add_cell(job, search->test, search->variant, search->flags, search->width, NULL);
    return job;
}

bool is_for_one_input(const struct job *job) {
    return strcmp(job->kind, "sweep") == 0 && json_is_array(job->spec);
}
