#include "harness/fuzz/triage.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/fuzz/case.h"
#include "harness/fuzz/ingredient.h"
#include "harness/fuzz/job.h"
#include "harness/fuzz/reduce.h"
#include "harness/process/crash_site.h"
#include "harness/process/system.h"

#define UNREPEATED "a kernel fails, but not when it is tried again alone"

enum {
    SHRINK_SECONDS = 60,
    MOST_AT_ONCE = 256, /* failures, each with its kernel in memory */
    /* Taking an ingredient out may cure another fault by chance. So of a fault's failures, those whose number
     * is a power of this are shrunk all the same, as is the first with each verdict. */
    AUDIT_BASE = 4,
};

/* Without paths, numbers and quoted names, which change from kernel to kernel. */
static char *generalized(const char *message) {
    struct text text = {0};
    for (const char *at = message; *at && *at != '\n' && text.length < 150;) {
        const size_t word = strcspn(at, " \n");
        const char *slash = memrchr(at, '/', word);
        const bool starts_word = at == message || !isalpha((unsigned char)at[-1]);
        if (slash && slash + 1 < at + word) {
            at = slash + 1;
        } else if (isdigit((unsigned char)*at)) {
            text_add(&text, "%s", starts_word ? "N" : "");
            at += strspn(at, starts_word ? "0123456789abcdefx" : "0123456789");
        } else {
            text_add(&text, "%c", *at++);
        }
    }
    char *raw = text_take(&text), *valid = valid_utf8(raw);
    free(raw);
    return valid;
}

static const char *message_in(const char *output, const char *const *marks, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasestr(output, marks[i]))
            return strcasestr(output, marks[i]) + (ends_with(marks[i], ": ") ? strlen(marks[i]) : 0);
    return NULL;
}

/* The whole signature, if the driver's own words tell the fault; else NULL. */
static char *signature_by_words(const struct record *record) {
    static const char *const dying[] = {"Assertion",   "LLVM ERROR",  "UNREACHABLE",
                                        "panicked at", "FATAL ERROR", "Internal compiler error"};
    static const char *const refusing[] = {"error: ", "error", ""};
    const bool refused = record->verdict == VERDICT_BUILD_ERROR, crashed = record->verdict == VERDICT_CRASH;
    const char *message = refused   ? message_in(record->build_log, refusing, COUNT_OF(refusing))
                          : crashed ? message_in(record->driver_output, dying, COUNT_OF(dying))
                                    : NULL;
    message = !message && crashed ? last_words_in(record->driver_output) : message;
    char *words = message ? generalized(message) : crashed ? crash_site_in(record->driver_output) : NULL;
    char *signature = !words ? NULL
                             : format(refused   ? "a valid kernel does not build: %s"
                                      : message ? "the driver aborts: %s"
                                                : "the compiler crashes in %s",
                                      words);
    free(words);
    return signature;
}

/* A miscompiled kernel gives a wrong value, hangs or crashes by turns. */
static const char *mishap_of(const struct record *record) {
    return record->verdict == VERDICT_ERROR ? "ends in an OpenCL error" : "is miscompiled";
}

static bool fail_alike(const struct record *a, const struct record *b) {
    char *x = signature_by_words(a), *y = signature_by_words(b);
    const bool alike = is_failure(a->verdict) && is_failure(b->verdict) &&
                       (x && y ? strcmp(x, y) == 0 : !x && !y && strcmp(mishap_of(a), mishap_of(b)) == 0);
    free(x);
    free(y);
    return alike;
}

/* A failure without a fault so far. */
struct open_failure {
    struct record *record;
    struct fuzz_kernel *kernel; /* without the ingredients that it has been seen not to need */
    bool audited;
};

struct triager {
    const struct triage *triage;
    struct open_failure *open;
    size_t open_count;
};

static bool has_time(const struct triage *triage) {
    return now() < triage->deadline && !interrupted();
}

static bool is_open(const struct open_failure *failure) {
    return !*failure->record->signature;
}

static bool share_fault(const struct record *a, const struct record *b) {
    return a->device == b->device && strcmp(a->signature, b->signature) == 0;
}

static bool is_due_for_audit(const struct results *results, const struct record *known,
                             const struct record *failure) {
    size_t number = 1, alike = 0;
    for (const struct record *record = results->records; record < results->records + results->count;
         record++) {
        number += share_fault(record, known);
        alike += share_fault(record, known) && record->verdict == failure->verdict;
    }
    while (number % AUDIT_BASE == 0)
        number /= AUDIT_BASE;
    return number == 1 || alike == 0;
}

static void join_fault(struct record *record, const struct record *known) {
    replace_text(&record->signature, duplicate(known->signature));
    replace_text(&record->ingredient, duplicate(known->ingredient));
}

/* Returns how many trials it has added, each with a kernel of its own. */
static size_t add_cures(struct triager *triager, const struct record *known, struct fuzz_trial *trials,
                        struct open_failure **tried) {
    size_t count = 0;
    for (struct open_failure *failure = triager->open; failure < triager->open + triager->open_count;
         failure++) {
        if (!is_open(failure) || failure->record->device != known->device ||
            !fail_alike(failure->record, known))
            continue;
        if (!*known->ingredient) {
            char *by_words = signature_by_words(known);
            failure->audited =
                !by_words && is_due_for_audit(triager->triage->results, known, failure->record);
            free(by_words);
            join_fault(failure->record, known);
            continue;
        }
        if (!has_time(triager->triage))
            continue;
        struct fuzz_kernel *cured = allocate(1, sizeof *cured);
        *cured = *failure->kernel;
        if (remove_ingredient(cured, known->ingredient)) {
            trials[count] = (struct fuzz_trial){cured, .cell = failure->record};
            tried[count++] = failure;
        } else {
            free(cured);
        }
    }
    return count;
}

static void gather_under(struct triager *triager, const struct record *known) {
    struct fuzz_trial *trials = allocate(triager->open_count, sizeof *trials);
    struct open_failure *tried[MOST_AT_ONCE];
    const size_t count = add_cures(triager, known, trials, tried);
    if (count)
        run_trials(triager->triage->session, trials, count);
    for (size_t t = 0; t < count; t++) {
        const bool is_cured = trials[t].outcome.verdict == VERDICT_PASS;
        if (is_cured && is_due_for_audit(triager->triage->results, known, tried[t]->record))
            tried[t]->audited = true;
        if (is_cured)
            join_fault(tried[t]->record, known);
        else if (fail_alike(&trials[t].outcome, tried[t]->record))
            *tried[t]->kernel = *trials[t].kernel;
        record_free(&trials[t].outcome);
        free((void *)trials[t].kernel);
    }
    free(trials);
}

struct shrinking_failure {
    const struct triage *triage;
    const struct record *record;
};

/* A wrong value is the quickest to try and the best to show, and a hang the slowest: there is no way back. */
static bool fails_alike(struct kernel_reduction *reduction, const struct fuzz_kernel *candidate) {
    const struct shrinking_failure *failure = reduction->context;
    if (!has_time(failure->triage))
        return false;
    struct fuzz_trial trial = {candidate, .cell = failure->record};
    run_trials(failure->triage->session, &trial, 1);
    const enum verdict was = reduction->outcome.verdict, is = trial.outcome.verdict;
    const bool alike = fail_alike(&trial.outcome, failure->record) &&
                       (is == was || is == VERDICT_FAIL || was == VERDICT_TIMEOUT || was == VERDICT_SKIP);
    record_free(alike ? &reduction->outcome : &trial.outcome);
    if (alike)
        reduction->outcome = trial.outcome;
    return alike;
}

static char *comment_on(const struct session *session, const struct record *record,
                        const struct record *outcome) {
    char *device = device_describe(&session->devices[record->device]);
    struct text comment = {0};
    text_add(&comment, "On %s, %s", device, record->signature);
    if (outcome->worst)
        text_add(&comment, ": %s is %s, not %s.\n", outcome->worst->where, outcome->worst->got,
                 outcome->worst->want);
    else
        text_add(&comment, "%s%s\n", *record->ingredient ? ": " : "",
                 *record->ingredient ? outcome->reason : "");
    text_add(&comment, FUZZ_MARK " " CLGAUGE_VERSION " from %s of seed %" PRIu64 ".", record->test,
             session->request->settings.seed);
    free(device);
    return text_take(&comment);
}

/* Of one fault, the record with the shortest case keeps it. Returns that, if the fault is new. */
static const struct record *keep_case(const struct results *results, struct record *record, char *text) {
    for (struct record *other = results->records; text && other < results->records + results->count;
         other++) {
        if (*other->shrunk && share_fault(other, record)) {
            const bool is_shorter = strlen(text) < strlen(other->shrunk);
            replace_text(is_shorter ? &other->shrunk : &text, NULL);
            replace_text(&record->shrunk, text);
            return NULL;
        }
    }
    replace_text(&record->shrunk, text);
    return record;
}

static const struct record *shrink_failure(const struct triage *triage, struct open_failure *failure) {
    struct record *record = failure->record;
    struct kernel_reduction reduction = {failure->kernel, record_of_verdict(VERDICT_SKIP, NULL), fails_alike,
                                         &(struct shrinking_failure){triage, record}};
    triage->announce(triage->context, record);
    const bool repeats = fails_alike(&reduction, failure->kernel);
    if (repeats)
        kernel_reduce(&reduction, fmin(SHRINK_SECONDS, triage->deadline - now()));
    const struct record *known = NULL;
    /* Half shrunk, it would be named after something that its fault does not need. */
    if (has_time(triage)) {
        char *signature = repeats ? signature_by_words(record) : duplicate(UNREPEATED);
        replace_text(&record->ingredient, signature ? NULL : chief_ingredient(failure->kernel));
        replace_text(&record->signature,
                     signature ? signature
                               : format("a kernel with %s %s",
                                        *record->ingredient ? record->ingredient : "only a store",
                                        mishap_of(record)));
        char *comment = comment_on(triage->session, record, repeats ? &reduction.outcome : record);
        known = keep_case(triage->results, record,
                          kernel_as_case(failure->kernel, record->flags, comment, triage->session->scratch));
        free(comment);
    }
    record_free(&reduction.outcome);
    return repeats ? known : NULL;
}

static int special_first(const void *first, const void *second) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    const int order = (int)strlen(b->ingredient) - (int)strlen(a->ingredient);
    return order ? order : record_compare(a, b);
}

static void triage_some(struct triager *triager) {
    const struct triage *triage = triager->triage;
    const struct record **faults = NULL;
    size_t count = 0;
    for (const struct record *record = triage->results->records;
         record < triage->results->records + triage->results->count; record++)
        if (*record->shrunk && strcmp(record->signature, UNREPEATED) != 0)
            APPEND(faults, count, record);
    if (count)
        qsort(faults, count, sizeof(const struct record *), special_first);
    for (size_t i = 0; i < count; i++)
        gather_under(triager, faults[i]);
    free(faults);
    for (struct open_failure *failure = triager->open; failure < triager->open + triager->open_count;
         failure++) {
        const struct record *known = (is_open(failure) || failure->audited) && has_time(triage)
                                         ? shrink_failure(triage, failure)
                                         : NULL;
        if (known)
            gather_under(triager, known);
    }
}

static int by_cell(const void *first, const void *second) {
    const struct record *a = *(struct record *const *)first, *b = *(struct record *const *)second;
    const int order = (a->verdict == VERDICT_TIMEOUT) - (b->verdict == VERDICT_TIMEOUT);
    return order ? order : record_compare(a, b);
}

static bool has_case(const struct results *results, const struct record *record) {
    for (size_t i = 0; *record->signature && i < results->count; i++)
        if (*results->records[i].shrunk && share_fault(&results->records[i], record))
            return true;
    return false;
}

/* The driver's words tell faults apart even without shrinking. */
static size_t name_the_rest(struct record *const *failing, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (!*failing[i]->signature) {
            replace_text(&failing[i]->signature, signature_by_words(failing[i]));
            left++;
        }
    }
    return left;
}

size_t triage_failures(const struct triage *triage) {
    struct record **failing = NULL;
    size_t count = 0;
    for (struct record *record = triage->results->records;
         record < triage->results->records + triage->results->count; record++)
        if (is_failure(record->verdict) && !has_case(triage->results, record))
            APPEND(failing, count, record);
    for (size_t i = 0; i < count; i++)
        replace_text(&failing[i]->signature, NULL);
    if (count)
        qsort(failing, count, sizeof(struct record *), by_cell);
    for (size_t first = 0; first < count && !interrupted(); first += MOST_AT_ONCE) {
        struct open_failure open[MOST_AT_ONCE];
        struct triager triager = {triage, open, smaller(MOST_AT_ONCE, count - first)};
        for (size_t i = 0; i < triager.open_count; i++) {
            struct record *record = failing[first + i];
            open[i] = (struct open_failure){record,
                                            .kernel = kernel_of_test(triage->session->request->settings.seed,
                                                                     record->test, record->flags)};
        }
        triage_some(&triager);
        for (size_t i = 0; i < triager.open_count; i++)
            free(open[i].kernel);
    }
    const size_t left = name_the_rest(failing, count);
    free(failing);
    return left;
}
