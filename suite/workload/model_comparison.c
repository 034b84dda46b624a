/* How a cell's results compare with the host models and with each other. */
#include <string.h>

#include "suite/workload/workload.h"

struct launch_results run_model(const struct problem_run *run, unsigned model,
                                const struct launch_results *observed) {
    const struct problem *problem = run->problem;
    struct launch_results answer = {allocate(problem->array_count, sizeof *answer.arrays),
                                    .count = problem->array_count};
    for (size_t i = 0; i < answer.count; i++) {
        const struct launch_argument *array = &problem->arrays[i];
        if (array->use == USE_READ_ONLY)
            continue;
        answer.arrays[i] = (struct array){array->type, array->count, allocate(array_bytes(array), 1)};
        if (array->values)
            memcpy(answer.arrays[i].values, array->values, array_bytes(array));
    }
    run->workload->model(problem, (struct arithmetic){problem->type, model}, observed, &answer);
    answer.digest = answer_digest(problem, &answer, 0);
    return answer;
}

static void run_models(const struct problem_run *run, const struct launch_results *observed,
                       struct model_results *models) {
    const struct workload *workload = run->workload;
    launch_results_free(&models->plain);
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        if (!model_applies(model, workload->liberties))
            continue;
        struct launch_results answer = run_model(run, model, observed);
        models->digests[model] = answer.digest;
        if (model == (workload->liberties & MODEL_INDEX_ORDER))
            models->plain = answer;
        else
            launch_results_free(&answer);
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

void add_model_evidence(const struct problem_run *run, const struct launch_outcome *outcome,
                        struct model_results *models, struct workload_details *figures) {
    const struct problem *problem = run->problem;
    const unsigned liberties = run->workload->liberties;
    if (!models->ready)
        run_models(run, &outcome->first, models);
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
            measure_against_plain(&figures->from_plain, &problem->arrays[i], outcome->first.arrays[i].values,
                                  models->plain.arrays[i].values);
}
