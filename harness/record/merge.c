#include "harness/record/merge.h"

#include <string.h>

enum { MOST_SHARDS = 4096, MOST_NAMED = 50 };

static bool differ(const char *what, char *first, char *second, struct error *error) {
    char *a = printable(first), *b = printable(second);
    fail(error, "%s: %.400s against %.400s", what, a, b);
    free(first);
    free(second);
    free(a);
    free(b);
    return false;
}

static bool same_value(const struct json_form *form, const void *a, const void *b, const char *what,
                       struct error *error) {
    char *first = form_write(form, a), *second = form_write(form, b);
    if (strcmp(first, second) != 0)
        return differ(what, first, second, error);
    free(first);
    free(second);
    return true;
}

static bool same_devices(const struct results_head *a, const struct results_head *b, struct error *error) {
    if (a->device_count != b->device_count)
        return differ("the numbers of devices differ", format("%zu", a->device_count),
                      format("%zu", b->device_count), error);
    const unsigned needed = LIKE_NAME | LIKE_PLATFORM | LIKE_DRIVER;
    for (size_t i = 0; i < a->device_count; i++) {
        const unsigned likeness = device_likeness(&a->devices[i], &b->devices[i], false);
        if ((likeness & needed) != needed)
            return differ(likeness & LIKE_MODEL ? "the drivers differ" : "the devices differ",
                          device_describe(&a->devices[i]), device_describe(&b->devices[i]), error);
        const struct strings *first = a->devices[i].environment, *second = b->devices[i].environment;
        if (first && second &&
            !same_value(&form_strings, first, second, "the driver's environment variables differ", error))
            return false;
    }
    return true;
}

bool results_belong_together(const struct results *first, const struct results *second, struct error *error) {
    const struct run *a = &first->head.run, *b = &second->head.run;
    const struct settings *x = &a->settings, *y = &b->settings;
    if (!same_value(&form_text, &a->version, &b->version, "the versions of clgauge differ", error) ||
        !same_value(&form_text, &a->command, &b->command, "the commands differ", error) ||
        !same_value(&form_count, &x->seed, &y->seed, "the seeds differ", error) ||
        !same_value(&form_text, &depth_names[x->depth], &depth_names[y->depth], "the depths differ", error) ||
        !same_value(&form_count, &x->inputs, &y->inputs, "the values of --inputs differ", error) ||
        !same_value(&form_index, &x->search, &y->search, "the values of --search differ", error) ||
        !same_value(&form_bool, &x->no_guards, &y->no_guards, "--no-guards differs", error) ||
        !same_devices(&first->head, &second->head, error))
        return false;
    if (strcmp(a->plan, b->plan) != 0)
        return same_value(&form_text, &a->selection, &b->selection, "the tests or widths differ", error) &&
               same_value(&form_strings, &a->flag_sets, &b->flag_sets, "the flag sets differ", error) &&
               fail(error, "they were planned with different cells");
    return strcmp(a->sources, b->sources) == 0 || fail(error, "the kernel sources or data files differ");
}

static int id_in(const struct results *to, const struct results *from, int id) {
    const struct device *device = results_find_device(from, id);
    return device ? to->head.devices[device - from->head.devices].id : id;
}

void results_take_records(struct results *to, struct results *from) {
    for (size_t i = 0; i < from->count; i++) {
        from->records[i].device = id_in(to, from, from->records[i].device);
        results_append(to, from->records[i]);
    }
    struct run *old = &from->head.run, *new = &to->head.run;
    for (size_t i = 0; i < old->incident_count; i++) {
        old->incidents[i].device = id_in(to, from, old->incidents[i].device);
        APPEND(new->incidents, new->incident_count, old->incidents[i]);
    }
    from->count = old->incident_count = 0;
}

static bool are_sibling_shards(const struct results *first, const struct results *second,
                               struct error *error) {
    const struct run *a = &first->head.run, *b = &second->head.run;
    return results_belong_together(first, second, error) &&
           (!*a->baseline.file == !*b->baseline.file ||
            fail(error, "only one of them ran under --baseline")) &&
           same_value(&form_int, &a->shard.count, &b->shard.count, "the numbers of shards differ", error);
}

/* Fills `by_index` with each shard's place among the parts, from 1. */
static bool check_parts(const struct results *parts, const struct strings *paths, size_t *by_index,
                        struct error *error) {
    for (size_t i = 0; i < paths->count; i++) {
        const int index = parts[i].head.run.shard.index, count = parts[i].head.run.shard.count;
        if (index < 1 || index > count || count > MOST_SHARDS)
            return fail(error,
                        "%s is no shard: it was not run with --shard. 'clgauge report' shows separate runs "
                        "side by side",
                        paths->items[i]);
        if (!are_sibling_shards(&parts[0], &parts[i], error))
            return fail(error, "%s and %s do not belong together: %s", paths->items[0], paths->items[i],
                        error->text);
        if (by_index[index])
            return fail(error, "%s and %s are both shard %d/%d", paths->items[by_index[index] - 1],
                        paths->items[i], index, count);
        by_index[index] = i + 1;
    }
    return true;
}

static bool check_all_there(const struct results *parts, const struct strings *paths, const size_t *by_index,
                            struct error *error) {
    struct strings problems = {0};
    size_t count = (size_t)parts[0].head.run.shard.count, total = 0;
    for (size_t index = 1; index <= count; index++) {
        size_t place = by_index[index];
        if ((place && parts[place - 1].head.run.complete) || ++total > MOST_NAMED)
            continue;
        strings_adopt(&problems, place ? format("shard %zu/%zu (%s) is incomplete; --resume finishes it",
                                                index, count, paths->items[place - 1])
                                       : format("shard %zu/%zu is missing", index, count));
    }
    if (total > MOST_NAMED)
        strings_adopt(&problems, format("and %zu more", total - MOST_NAMED));
    char *list = strings_join(&problems, "\n  ");
    fail(error, "%s", list);
    free(list);
    strings_free(&problems);
    return total == 0;
}

/* Copies the items of one list that another lacks. */
static void add_missing(const struct json_form *item, void *to, const void *from) {
    const struct form_list *old = to, *new = from;
    struct strings texts = {0};
    for (size_t i = 0; i < old->count; i++)
        strings_adopt(&texts, form_write(item, old->items + i * item->size));
    for (size_t i = 0; i < new->count; i++) {
        char *text = form_write(item, new->items + i * item->size);
        const bool in_place = i < texts.count && strcmp(texts.items[i], text) == 0; /* as is usual */
        if (!in_place && !strings_contain(&texts, text))
            form_append_copy(item, to, new->items + i * item->size);
        free(text);
    }
    strings_free(&texts);
}

/* A field that differs between shards names no one machine or card. Returns whether it did. */
static bool drop_if_other(const char **merged, const char *part) {
    const bool other = strcmp(*merged, part) != 0;
    if (other)
        form_free(&form_text, merged);
    return other;
}

/* Returns whether the shard ran somewhere else than the first. */
static bool add_part(struct results *merged, struct results *part) {
    struct run *run = &merged->head.run;
    const struct run *its = &part->head.run;
    struct shard_origin origin = {.index = its->shard.index, .host = duplicate(its->host)};
    bool elsewhere = drop_if_other((const char **)&run->host, its->host);
    for (size_t i = 0; i < part->head.device_count; i++) {
        const struct device *device = &part->head.devices[i];
        elsewhere |= drop_if_other(&merged->head.devices[i].uuid, device->uuid);
        elsewhere |= drop_if_other(&merged->head.devices[i].pci, device->pci);
        APPEND(origin.cards, origin.card_count,
               (struct card_address){
                   .id = device->id, .uuid = duplicate(device->uuid), .pci = duplicate(device->pci)});
    }
    APPEND(run->shards, run->shard_count, origin);
    add_missing(&driver_error_form, &merged->head.driver_errors, &part->head.driver_errors);
    add_missing(&form_text, &run->baseline.missing, &its->baseline.missing);
    add_missing(&form_text, &run->baseline.undecided, &its->baseline.undecided);
    if (strcmp(its->started, run->started) < 0)
        replace_text(&run->started, duplicate(its->started));
    run->seconds += fmax(0, its->seconds);
    results_take_records(merged, part);
    return elsewhere;
}

static void join(struct results *merged, struct results *parts, const size_t *by_index) {
    struct run *run = &merged->head.run;
    bool begun = false, scattered = false;
    for (int index = 1; index <= parts[0].head.run.shard.count; index++) {
        if (!by_index[index])
            continue;
        struct results *part = &parts[by_index[index] - 1];
        if (!begun) {
            *merged = (struct results){.head = part->head};
            run->shard = (struct run_shard){0};
            run->incident_count = run->shard_count = 0;
            run->seconds = 0;
            form_own(&results_form, merged);
            begun = true;
        }
        scattered |= add_part(merged, part);
    }
    if (!scattered)
        form_free(LIST_OF(&shard_origin_form), &run->shards);
}

static bool check_cells(const struct results *merged, size_t planned, bool complete, struct error *error) {
    for (size_t i = 1; i < merged->count; i++) {
        if (record_compare(&merged->records[i - 1], &merged->records[i]) == 0) {
            char *title = record_title(&merged->records[i]), *safe = printable(title);
            fail(error, "the shards overlap: two of them hold %s", safe);
            free(title);
            free(safe);
            return false;
        }
    }
    /* A run that goes by time plans no number. */
    return !complete || planned == 0 || merged->count == planned ||
           fail(error, "the shards hold %zu cells, but the run has %zu", merged->count, planned);
}

bool results_merge(struct results *merged, struct results *parts, const struct strings *paths, bool partial,
                   struct error *error) {
    *merged = results_blank();
    size_t *by_index = allocate(MOST_SHARDS + 1, sizeof *by_index);
    bool fit = check_parts(parts, paths, by_index, error),
         complete = fit && check_all_there(parts, paths, by_index, error), ok = complete || (fit && partial);
    if (ok) {
        join(merged, parts, by_index);
        merged->head.run.complete = complete;
        results_sort(merged);
        ok = check_cells(merged, parts[0].head.run.shard.cells, complete, error);
    } else if (fit) {
        fail(error, "%s\nNothing is written; --partial merges what there is.", error->text);
    }
    free(by_index);
    return ok;
}
