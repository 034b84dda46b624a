#include "harness/record/upgrade.h"

#include <string.h>

/* That release tells the kind of a wrong result only in these words. */
static void find_kind(struct record *record) {
    static const char *const words[] = {
        [FAILURE_ZERO_SIGN] = "the wrong sign of zero",
        [FAILURE_ROUNDING] = "not correctly rounded",
        [FAILURE_OVER_LIMIT] = "an error over the limit",
        [FAILURE_VALUE] = "a wrong value",
        [FAILURE_EDGE_CASE] = "the prescribed one",
        [FAILURE_NOT_FINITE] = "a wrong or missing NaN or infinity",
        [FAILURE_UNWRITTEN] = "was not written",
    };
    for (size_t kind = COUNT_OF(words) - 1; kind > 0 && !record->failure_kind; kind--)
        if (strstr(record->reason, words[kind]))
            record->failure_kind = (enum failure_kind)kind;
    record->only_packed |= strstr(record->reason, "it is right in a kernel of its own") != NULL;
}

/* Its compact files leave out which function a folding test calls. */
static void find_operation(struct record *record) {
    static const char fold[] = "compiler/fold_";
    if (*record->operation || !starts_with(record->test, fold) || !strchr(record->test + strlen(fold), '/'))
        return;
    const char *name = record->test + strlen(fold);
    if (starts_with(name, "to_") || starts_with(name, "vstore"))
        record->operation = format("convert/%s", name + (*name == 't' ? 3 : 0));
    else if (starts_with(name, "less") || starts_with(name, "not_") || starts_with(name, "is") ||
             starts_with(name, "signbit"))
        record->operation = format("relational/%s", name);
    else
        record->operation = format("%s/%s", strchr(name, '/')[1] == 'f' ? "math" : "integer", name);
}

/* Only an enumeration has as many inputs as one operand has values. */
static bool was_enumerated(const struct record *record) {
    if (!record->worst || record->worst->args.count != 1)
        return record->inputs == UINT64_C(1) << 32 && !record->worst;
    return record->inputs == UINT64_C(1) << (ends_with(record->test, "/f16") ? 16 : 32) &&
           !ends_with(record->test, "64");
}

void record_upgrade(struct record *record, const struct settings *settings) {
    record->all_inputs |=
        !settings->inputs && !*record->variant && !*record->source && was_enumerated(record);
    if (record->verdict != VERDICT_FAIL || *record->fault)
        return;
    find_kind(record);
    find_operation(record);
}
