#include "suite/workload/likeness.h"

static void run_models(const struct bench *bench, const struct answer *observed,
                       struct model_results *models) {
    const struct workload *workload = bench->workload;
    answer_free(&models->plain);
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        if (!model_applies(model, workload->liberties))
            continue;
        struct answer answer = answer_new(bench->problem);
        workload->model(bench->problem, (struct arithmetic){bench->problem->type, model}, observed, &answer);
        models->digests[model] = answer_digest(bench->problem, &answer, 0);
        if (model == (workload->liberties & MODEL_INDEX_ORDER))
            models->plain = answer;
        else
            answer_free(&answer);
    }
    models->ready = !bench->problem->order_dependent;
}

static void measure_against_plain(struct likeness *likeness, const struct operand *array, const void *got,
                                  const void *plain) {
    likeness->values += array->count / array->stride * array->columns;
    for (size_t i = 0; i < array->count; i++) {
        if (load_bits(array->type, got, i) == load_bits(array->type, plain, i))
            continue;
        likeness->differing++;
        if (type_info[array->type].is_float && float_at(array->type, plain, i) != 0) {
            const double want = float_at(array->type, plain, i);
            likeness->max_relative =
                fmax(likeness->max_relative, fabs((float_at(array->type, got, i) - want) / want));
        }
    }
}

void likeness_add(struct likeness *likeness, const struct bench *bench, const struct observation *seen,
                  struct model_results *models) {
    const struct problem *problem = bench->problem;
    if (!models->ready)
        run_models(bench, &seen->answer, models);
    const uint64_t digest = answer_digest(problem, &seen->answer, 0);
    for (unsigned model = 0; model < MODEL_COUNT; model++)
        likeness->unlike[model] |= models->digests[model] != digest;
    likeness->order_matters |=
        models->digests[bench->workload->liberties & MODEL_INDEX_ORDER] != models->digests[0];
    if (seen->unlike_first >= likeness->unlike_first) {
        likeness->runs = seen->runs;
        likeness->unlike_first = seen->unlike_first;
    }
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].role == ROLE_OUTPUT)
            measure_against_plain(likeness, &problem->arrays[i], seen->answer.arrays[i],
                                  models->plain.arrays[i]);
}

void likeness_to_record(const struct likeness *likeness, const struct workload *workload, json_t *fields) {
    json_t *models = json_object(), *from_plain = json_object();
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        char *name = model_name(model);
        if (model_applies(model, workload->liberties))
            set_bool(models, name, !likeness->unlike[model]);
        free(name);
    }
    json_object_set_new(fields, "models", models);
    set_bool(fields, "order_matters", likeness->order_matters);
    set_integer(fields, "runs", likeness->runs);
    set_integer(fields, "runs_unlike_first", likeness->unlike_first);
    set_integer(from_plain, "values", (int64_t)likeness->values);
    set_integer(from_plain, "differing", (int64_t)likeness->differing);
    set_number(from_plain, "max_relative", likeness->max_relative);
    json_object_set_new(fields, "from_plain", from_plain);
}
