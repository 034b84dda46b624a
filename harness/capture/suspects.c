#include "harness/capture/suspects.h"

#include <signal.h>
#include <string.h>

#include "harness/base/memory.h"

static int by_number(const void *a, const void *b) {
    const uint64_t first = ((const struct suspect *)a)->number, second = ((const struct suspect *)b)->number;
    return (first > second) - (first < second);
}

static bool are_alike(const struct raw_flight *a, const struct raw_flight *b) {
    return a->slot == b->slot && a->model == b->model &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0 &&
           memcmp(a->values, b->values, smaller(a->value_bytes, sizeof a->values)) == 0;
}

size_t suspects_find(const struct ledger *ledger, bool of_living_processes,
                     struct suspect suspects[MOST_SUSPECTS]) {
    struct suspect *all = NULL;
    size_t all_count = 0, count = 0;
    for (const struct ledger_flight *flight = ledger->flights; flight < ledger->flights + LEDGER_FLIGHTS;
         flight++) {
        const uint64_t number = flight->number;
        if (number && number != FLIGHT_CLAIMED)
            APPEND(all, all_count, (struct suspect){number, flight->has_failed, flight->about});
    }
    if (all)
        qsort(all, all_count, sizeof *all, by_number);
    for (size_t i = 0; i < all_count; i++) {
        bool is_new = count < MOST_SUSPECTS - 1 || i == all_count - 1;
        for (size_t k = 0; k < count; k++)
            is_new &= !are_alike(&suspects[k].about, &all[i].about);
        if (is_new && (!of_living_processes || kill(all[i].about.process, 0) == 0))
            suspects[count++] = all[i];
    }
    free(all);
    return count;
}

void suspect_impose(const struct suspect *suspect, struct raw_launch *model) {
    const struct raw_flight *about = &suspect->about;
    size_t used = 0;
    model->number = suspect->number;
    model->finished = model->has_outputs = model->deferred = false;
    memcpy(model->offset, about->offset, sizeof model->offset);
    for (const struct raw_argument *a = model->arguments; a < model->arguments + model->argument_count; a++) {
        if (!a->value || a->is_memory || used + a->size > sizeof about->values)
            continue;
        memcpy((char *)model + a->value, about->values + used, a->size);
        used += a->size;
    }
}
