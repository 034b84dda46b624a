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

static void measure_against_plain(struct from_plain *distance, const struct launch_argument *array,
                                  const void *got, const void *plain) {
    distance->values += array->count / array->stride * array->columns;
    for (size_t i = 0; i < array->count; i++) {
        if (load_bits(array->type, got, i) == load_bits(array->type, plain, i))
            continue;
        distance->differing++;
        if (type_info[array->type].is_float && float_at(array->type, plain, i) != 0) {
            const double want = float_at(array->type, plain, i);
            distance->max_relative =
                fmax(distance->max_relative, fabs((float_at(array->type, got, i) - want) / want));
        }
    }
}

void compare_with_models(const struct problem_run *run, const struct launch_outcome *outcome,
                         struct model_results *models, struct workload_details *figures) {
    const struct problem *problem = run->problem;
    const unsigned liberties = run->workload->liberties;
    const struct problem_answer answer = answer_of(&outcome->first);
    if (!models->ready)
        run_models(run, &answer, models);
    for (unsigned model = 0, place = 0; model < MODEL_COUNT; model++) {
        if (!model_applies(model, liberties))
            continue;
        if (place == figures->model_count)
            APPEND(figures->models, figures->model_count, (struct model_match){model_name(model), true});
        figures->models[place++].matches &= models->digests[model] == outcome->first.digest;
    }
    figures->order_matters |= models->digests[liberties & MODEL_INDEX_ORDER] != models->digests[0];
    if ((int)outcome->other_count >= figures->runs_unlike_first) {
        figures->runs = outcome->runs;
        figures->runs_unlike_first = (int)outcome->other_count;
    }
    figures->from_plain.max_relative = fmax(figures->from_plain.max_relative, 0);
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].use == USE_OUTPUT)
            measure_against_plain(&figures->from_plain, &problem->arrays[i], answer.arrays[i],
                                  models->plain.arrays[i]);
}
