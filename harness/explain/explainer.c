#include "harness/explain/explainer.h"

#include "harness/base/memory.h"
#include "harness/process/progress.h"

static const struct explainer **explainers;
static size_t explainer_count;

void explainer_register(const struct explainer *explainer) {
    APPEND(explainers, explainer_count, explainer);
}

const struct explainer *explainer_for(const char *target, bool is_test) {
    const struct explainer *chosen = NULL;
    for (size_t i = 0; i < explainer_count; i++)
        if ((!chosen || explainers[i]->rank < chosen->rank) && explainers[i]->claims(target, is_test))
            chosen = explainers[i];
    return chosen;
}

struct experiment {
    json_t *records;
    struct progress progress;
};

static void on_record(void *context, const struct job *job, json_t *record) {
    (void)job;
    struct experiment *experiment = context;
    json_array_append_new(experiment->records, json_deep_copy(record));
}

static void on_progress(void *context, double share, size_t cells_done, size_t cell_count) {
    struct experiment *experiment = context;
    progress_show(&experiment->progress, share, cells_done, cell_count);
}

json_t *inquiry_run(struct inquiry *inquiry, const struct plan *plan) {
    struct experiment experiment = {json_array(), progress_start()};
    struct listener listener = {.record = on_record, .progress = on_progress, .context = &experiment};
    fflush(inquiry->style.stream);
    inquiry->interrupted = inquiry->interrupted || !session_run(inquiry->session, plan, listener);
    progress_clear(&experiment.progress);
    return experiment.records;
}

void inquiry_heading(const struct inquiry *inquiry, const json_t *record) {
    const struct device *device = &inquiry->session->devices[get_integer(record, "device")];
    const char *variant = get_string(record, "variant"), *flags = get_string(record, "flags");
    struct text heading = {0};
    text_add(&heading, "%s%s%s", get_string(record, "test"), *variant ? " " : "", variant);
    if (get_integer(record, "width") > 1)
        text_add(&heading, ", width %d", (int)get_integer(record, "width"));
    text_add(&heading, ", flags %s", *flags ? flags : "none");
    print_owned(inquiry->style, INK_BOLD, 0, 2, text_take(&heading));
    print_owned(inquiry->style, INK_FAINT, 0, 2,
                format("on device %d: %s (%s, driver %s)", device->id, device->name, device->platform,
                       device->driver));
}

void inquiry_keep(struct inquiry *inquiry, json_t *record, const struct explanation *explanation) {
    struct error error;
    explanation_to_record(explanation, record);
    if (!results_add(&inquiry->results, record, &error))
        complain(&error);
}

void inquiry_report(struct inquiry *inquiry, json_t *record, const struct explanation *explanation) {
    inquiry_heading(inquiry, record);
    explanation_print(explanation, inquiry->style);
    inquiry_keep(inquiry, record, explanation);
}
