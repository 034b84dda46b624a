#include "harness/record/record.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/flags.h"

struct record record_blank(void) {
    struct record record;
    form_init(&record_form, &record);
    record.verdict = VERDICT_SKIP;
    return record;
}

struct record record_of_verdict(enum verdict verdict, const char *reason) {
    struct record record = record_blank();
    record.verdict = verdict;
    replace_text(&record.reason, reason ? duplicate(reason) : NULL);
    return record;
}

void record_set_key(struct record *record, const char *test, const char *variant, int device,
                    const char *flags, int width) {
    replace_text(&record->test, valid_utf8(test));
    replace_text(&record->variant, valid_utf8(variant));
    replace_text(&record->flags, valid_utf8(flags));
    replace_text(&record->flags_key, flags_key(record->flags));
    record->device = device;
    record->width = width;
}

struct record record_copy(const struct record *record) {
    struct record copy = *record;
    form_own(&record_form, &copy);
    return copy;
}

struct record record_take(struct record *record) {
    const struct record taken = *record;
    *record = record_blank();
    return taken;
}

void record_free(struct record *record) {
    form_free(&record_form, record);
    record->verdict = VERDICT_SKIP;
}

char *hex_hash(uint64_t hash) {
    return format("%016" PRIx64, hash);
}

char *record_text(const struct record *record) {
    return form_write(&record_form, record);
}

int record_compare(const struct record *a, const struct record *b) {
    int order = (a->device > b->device) - (a->device < b->device);
    return order ? order : record_compare_cells(a, b);
}

int record_compare_cells(const struct record *a, const struct record *b) {
    int order = strcmp(a->test, b->test);
    order = order ? order : strverscmp(a->variant, b->variant);
    order = order ? order : strcmp(a->flags_key, b->flags_key);
    return order ? order : (a->width > b->width) - (a->width < b->width);
}

char *record_title(const struct record *record) {
    struct text title = {0};
    text_add(&title, "%s%s%s, flags %s", record->test, *record->variant ? " " : "", record->variant,
             *record->flags ? record->flags : "none");
    if (record->width > 1)
        text_add(&title, ", width %d", record->width);
    return text_take(&title);
}
