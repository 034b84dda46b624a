#include "reports/diff/merge.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/pairing.h"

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

static bool same_setting(const json_t *a, const json_t *b, const char *key, const char *what,
                         struct error *error) {
    const json_t *first = json_object_get(a, key), *second = json_object_get(b, key);
    return first == second || json_equal(first, second) ||
           differ(what, first ? json_line(first) : duplicate("none"),
                  second ? json_line(second) : duplicate("none"), error);
}

static bool same_devices(const json_t *first, const json_t *second, struct error *error) {
    if (json_array_size(first) != json_array_size(second))
        return differ("the numbers of devices differ", format("%zu", json_array_size(first)),
                      format("%zu", json_array_size(second)), error);
    for (size_t i = 0; i < json_array_size(first); i++) {
        const json_t *a = json_array_get(first, i), *b = json_array_get(second, i);
        char *a_title = device_title(a), *b_title = device_title(b);
        if (strcmp(a_title, b_title) != 0)
            return differ(same_model(a, b) ? "the drivers differ" : "the devices differ", a_title, b_title,
                          error);
        free(a_title);
        free(b_title);
    }
    return true;
}

bool results_belong_together(const struct results *a, const struct results *b, struct error *error) {
    static const char *const settings[][2] = {
        {"version", "the versions of clgauge differ"},
        {"command", "the commands differ"},
        {"seed", "the seeds differ"},
        {"depth", "the depths differ"},
        {"inputs", "the values of --inputs differ"},
        {"no_guards", "--no-guards differs"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (!same_setting(a->run, b->run, settings[i][0], settings[i][1], error))
            return false;
    if (!same_devices(a->devices, b->devices, error))
        return false;
    if (strcmp(get_string(a->run, "plan"), get_string(b->run, "plan")) != 0)
        return same_setting(a->run, b->run, "selection", "the tests or widths differ", error) &&
               same_setting(a->run, b->run, "flag_sets", "the flag sets differ", error) &&
               fail(error, "they were planned with different cells");
    return strcmp(get_string(a->run, "sources"), get_string(b->run, "sources")) == 0 ||
           fail(error, "the kernel sources differ");
}

static int id_in(const struct results *to, const struct results *from, int id) {
    size_t place = 0;
    while (place + 1 < json_array_size(from->devices) &&
           get_integer(json_array_get(from->devices, place), "id") != id)
        place++;
    return (int)get_integer(json_array_get(to->devices, place), "id");
}

void results_take_records(struct results *to, struct results *from) {
    for (size_t place = 0; place < from->count; place++) {
        struct record *record = &from->records[place];
        record_set_device(record, id_in(to, from, record->device));
        APPEND(to->records, to->count, *record);
    }
    from->count = 0;
    json_t *incidents = json_object_get(from->run, "incidents");
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        json_t *incident = json_array_get(incidents, i);
        set_integer(incident, "device", id_in(to, from, (int)get_integer(incident, "device")));
        results_add_incident(to, incident);
    }
}

static int64_t shard_field(const struct results *part, const char *key) {
    return get_integer(json_object_get(part->run, "shard"), key);
}

static bool same_baseline(const struct results *a, const struct results *b, struct error *error) {
    return !json_object_get(a->run, "baseline") == !json_object_get(b->run, "baseline") ||
           fail(error, "only one of them ran under --baseline");
}

/* Fills `by_index` with each shard's place among the parts, from 1. */
static bool check_parts(const struct results *parts, const struct strings *paths, size_t *by_index,
                        struct error *error) {
    for (size_t i = 0; i < paths->count; i++) {
        int64_t index = shard_field(&parts[i], "index"), count = shard_field(&parts[i], "count");
        if (index < 1 || index > count || count > MOST_SHARDS)
            return fail(error,
                        "%s is no shard: it was not run with --shard. 'clgauge report' shows separate runs "
                        "side by side",
                        paths->items[i]);
        if (!results_belong_together(&parts[0], &parts[i], error) ||
            !same_baseline(&parts[0], &parts[i], error) ||
            !same_setting(json_object_get(parts[0].run, "shard"), json_object_get(parts[i].run, "shard"),
                          "count", "the numbers of shards differ", error))
            return fail(error, "%s and %s do not belong together: %s", paths->items[0], paths->items[i],
                        error->text);
        if (by_index[index])
            return fail(error, "%s and %s are both shard %d/%d", paths->items[by_index[index] - 1],
                        paths->items[i], (int)index, (int)count);
        by_index[index] = i + 1;
    }
    return true;
}

static bool check_all_there(const struct results *parts, const struct strings *paths, const size_t *by_index,
                            struct error *error) {
    struct strings problems = {0};
    size_t count = (size_t)shard_field(&parts[0], "count"), total = 0;
    for (size_t index = 1; index <= count; index++) {
        size_t place = by_index[index];
        if ((place && get_bool(parts[place - 1].run, "complete")) || ++total > MOST_NAMED)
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

static void add_missing_items(json_t *to, const json_t *from) {
    if (json_equal(to, from))
        return;
    for (size_t i = 0; i < json_array_size(from); i++) {
        size_t place = 0;
        while (place < json_array_size(to) && !json_equal(json_array_get(to, place), json_array_get(from, i)))
            place++;
        if (place == json_array_size(to))
            json_array_append(to, json_array_get(from, i));
    }
}

/* A field that differs between shards names no one machine or card. Returns whether it did. */
static bool drop_if_other(json_t *merged, const json_t *part, const char *key) {
    return strcmp(get_string(merged, key), get_string(part, key)) != 0 &&
           (json_object_del(merged, key), true);
}

/* Returns whether the shard ran somewhere else than the first. */
static bool add_part(struct results *merged, struct results *part, json_t *origins) {
    json_t *cards = json_array();
    bool elsewhere = drop_if_other(merged->run, part->run, "host");
    for (size_t i = 0; i < json_array_size(part->devices); i++) {
        json_t *device = json_array_get(part->devices, i);
        elsewhere |= drop_if_other(json_array_get(merged->devices, i), device, "uuid");
        elsewhere |= drop_if_other(json_array_get(merged->devices, i), device, "pci");
        json_array_append_new(cards, json_pack("{sO sO* sO*}", "id", json_object_get(device, "id"), "uuid",
                                               json_object_get(device, "uuid"), "pci",
                                               json_object_get(device, "pci")));
    }
    json_array_append_new(origins, json_pack("{sI ss so}", "index", (json_int_t)shard_field(part, "index"),
                                             "host", get_string(part->run, "host"), "devices", cards));
    add_missing_items(merged->driver_errors, part->driver_errors);
    add_missing_items(json_object_get(json_object_get(merged->run, "baseline"), "missing"),
                      json_object_get(json_object_get(part->run, "baseline"), "missing"));
    if (strcmp(get_string(part->run, "started"), get_string(merged->run, "started")) < 0)
        set_string(merged->run, "started", get_string(part->run, "started"));
    set_number(merged->run, "seconds",
               fmax(0, get_number(merged->run, "seconds")) + fmax(0, get_number(part->run, "seconds")));
    results_take_records(merged, part);
    return elsewhere;
}

static void join(struct results *merged, struct results *parts, const size_t *by_index) {
    json_t *origins = json_array();
    bool scattered = false;
    for (int64_t index = 1; index <= shard_field(&parts[0], "count"); index++) {
        if (!by_index[index])
            continue;
        struct results *part = &parts[by_index[index] - 1];
        if (!merged->run) {
            *merged = (struct results){.run = json_deep_copy(part->run),
                                       .devices = json_deep_copy(part->devices),
                                       .driver_errors = json_array()};
            json_object_del(merged->run, "shard");
            json_object_del(merged->run, "incidents");
            set_number(merged->run, "seconds", 0);
        }
        scattered |= add_part(merged, part, origins);
    }
    if (scattered)
        json_object_set(merged->run, "shards", origins);
    json_decref(origins);
    results_sort(merged);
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
    return !complete || merged->count == planned ||
           fail(error, "the shards hold %zu cells, but the run has %zu", merged->count, planned);
}

bool results_merge(struct results *merged, struct results *parts, const struct strings *paths, bool partial,
                   struct error *error) {
    *merged = (struct results){0};
    size_t *by_index = allocate(MOST_SHARDS + 1, sizeof *by_index);
    bool fit = check_parts(parts, paths, by_index, error),
         complete = fit && check_all_there(parts, paths, by_index, error), ok = complete || (fit && partial);
    if (ok) {
        join(merged, parts, by_index);
        set_bool(merged->run, "complete", complete);
        ok = check_cells(merged, (size_t)shard_field(&parts[0], "cells"), complete, error);
    } else if (fit) {
        fail(error, "%s\nNothing is written; --partial merges what there is.", error->text);
    }
    free(by_index);
    return ok;
}
