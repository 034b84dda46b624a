#include "suite/workload/model_comparison.h"

static void run_models(const struct problem_run *run, const struct problem_answer *observed,
                       struct model_results *models) {
    const struct workload *workload = run->workload;
    answer_free(&models->plain);
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        if (!model_applies(model, workload->liberties))
            continue;
        struct problem_answer answer = answer_new(run->problem);
        workload->model(run->problem, (struct arithmetic){run->problem->type, model}, observed, &answer);
        models->digests[model] = answer_digest(run->problem, &answer, 0);
        if (model == (workload->liberties & MODEL_INDEX_ORDER))
            models->plain = answer;
        else
            answer_free(&answer);
    }
    models->ready = !run->problem->order_dependent;
}

static void measure_against_plain(struct model_comparison *comparison, const struct launch_argument *array,
                                  const void *got, const void *plain) {
    comparison->values += array->count / array->stride * array->columns;
    for (size_t i = 0; i < array->count; i++) {
        if (load_bits(array->type, got, i) == load_bits(array->type, plain, i))
            continue;
        comparison->differing++;
        if (type_info[array->type].is_float && float_at(array->type, plain, i) != 0) {
            const double want = float_at(array->type, plain, i);
            comparison->max_relative =
                fmax(comparison->max_relative, fabs((float_at(array->type, got, i) - want) / want));
        }
    }
}

void model_comparison_add(struct model_comparison *comparison, const struct problem_run *run,
                          const struct launch_outcome *outcome, struct model_results *models) {
    const struct problem *problem = run->problem;
    const struct problem_answer answer = answer_of(&outcome->first);
    if (!models->ready)
        run_models(run, &answer, models);
    for (unsigned model = 0; model < MODEL_COUNT; model++)
        comparison->unlike[model] |= models->digests[model] != outcome->first.digest;
    comparison->order_matters |=
        models->digests[run->workload->liberties & MODEL_INDEX_ORDER] != models->digests[0];
    if ((int)outcome->other_count >= comparison->unlike_first) {
        comparison->runs = outcome->runs;
        comparison->unlike_first = (int)outcome->other_count;
    }
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].use == USE_OUTPUT)
            measure_against_plain(comparison, &problem->arrays[i], answer.arrays[i], models->plain.arrays[i]);
}

void model_comparison_to_record(const struct model_comparison *comparison, const struct workload *workload,
                                json_t *fields) {
    json_t *models = json_object(), *from_plain = json_object();
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        char *name = model_name(model);
        if (model_applies(model, workload->liberties))
            set_bool(models, name, !comparison->unlike[model]);
        free(name);
    }
    json_object_set_new(fields, "models", models);
    set_bool(fields, "order_matters", comparison->order_matters);
    set_integer(fields, "runs", comparison->runs);
    set_integer(fields, "runs_unlike_first", comparison->unlike_first);
    set_integer(from_plain, "values", (int64_t)comparison->values);
    set_integer(from_plain, "differing", (int64_t)comparison->differing);
    set_number(from_plain, "max_relative", comparison->max_relative);
    json_object_set_new(fields, "from_plain", from_plain);
}
