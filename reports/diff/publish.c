#include "reports/diff/publish.h"

#include <string.h>

#include "harness/base/flags.h"
#include "reports/diff/baseline.h"
#include "reports/faults/trades.h"

/* A compact record has a worst input if its error is more than a rounding, and only then is a plot of
 * interest. Equal bits give equal plots, so cells go on sharing their lines. */
static void add_plots(struct record *to, const struct record *from) {
    if (!to->worst || !(to->max_ulp > 0.5))
        return;
    to->judged = from->judged < from->inputs ? from->judged : 0;
    for (size_t i = 0; i < from->bucket_count; i++)
        APPEND(to->histogram, to->bucket_count, from->histogram[i]);
    for (size_t i = 0; i < from->signed_binade_count; i++)
        APPEND(to->signed_binades, to->signed_binade_count, from->signed_binades[i]);
}

/* A time gives a cell a line of its own, so only the plainest cell of a test and flag set keeps one. */
static void add_time(struct records published, const struct member *member, const struct record *like) {
    const struct record *plainest = member_test(member, like->test).items;
    while (strcmp(plainest->flags_key, like->flags_key) != 0)
        plainest++;
    struct record *to = records_find(published, plainest);
    if (to)
        to->kernel_ns = plainest->kernel_ns;
}

/* Nobody turns the optimizer off for speed, and a set of several flags shows what its parts do. */
static bool is_worth_timing(const struct record *cell) {
    return !(flags_in_force(cell->flags) & FLAG_OPT_DISABLE) && !strchr(cell->flags_key, ' ');
}

static void add_details(struct records published, const struct member *member) {
    for (size_t i = 0; i < member->count; i++) {
        struct record *to = records_find(published, &member->records[i]);
        if (to)
            add_plots(to, &member->records[i]);
    }
    size_t count;
    struct trade *trades = trades_of(member, &count);
    for (size_t i = 0; i < count; i++) {
        if (trades[i].speed > 0 && is_worth_timing(trades[i].cell)) {
            add_time(published, member, trades[i].cell);
            add_time(published, member, trades[i].reference);
        }
    }
    free(trades);
}

struct results results_published(const struct results *results) {
    const struct results_file source = {.results = *results};
    struct results published = results_compact(results);
    replace_text(&published.head.run.host, NULL);
    form_free(LIST_OF(&driver_error_form), &published.head.driver_errors); /* they hold paths */
    for (size_t i = 0; i < published.head.device_count; i++) {
        struct device *device = &published.head.devices[i];
        replace_text((char **)&device->uuid, NULL);
        replace_text((char **)&device->pci, NULL);
        const struct member member = member_of(&source, device);
        add_details(results_of_device(&published, device->id), &member);
    }
    return published;
}
