/* Holds a run against what its mutant expects: these verdicts on these cells, and no other change. */
#include <fnmatch.h>
#include <string.h>

#include "ci/mutants/mutant.h"
#include "harness/base/memory.h"

static const json_t *records_of(const struct trace *trace) {
    return json_object_get(trace->results, "results");
}

static char *key_of(const json_t *record) {
    return format("%s:%s:%s:%d", get_string(record, "test"), get_string(record, "variant"),
                  get_string(record, "flags"), (int)get_integer(record, "width"));
}

static const json_t *record_with_key(const struct trace *trace, const char *key) {
    const json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(records_of(trace)) && !found; i++) {
        char *other = key_of(json_array_get(records_of(trace), i));
        found = strcmp(other, key) == 0 ? json_array_get(records_of(trace), i) : NULL;
        free(other);
    }
    return found;
}

static bool is_sound(const char *verdict) {
    return strcmp(verdict, "pass") == 0 || strcmp(verdict, "measured") == 0 || strcmp(verdict, "skip") == 0;
}

/* An `expect` line is VERDICTS CELLS [TEXT]: globs for the verdict, the key, and a part of the record. */
static bool meets(const char *line, const json_t *record, const char *key, bool *applies) {
    const size_t verdict_end = strcspn(line, " ");
    const char *cells = line + verdict_end + strspn(line + verdict_end, " "),
               *rest = cells + strcspn(cells, " ");
    char *verdicts = format("@(%.*s)", (int)verdict_end, line),
         *keys = format("%.*s", (int)(rest - cells), cells), *part = format("*%s*", rest + strspn(rest, " ")),
         *whole = json_line(record);
    *applies = fnmatch(keys, key, FNM_EXTMATCH) == 0;
    const bool met =
        fnmatch(verdicts, get_string(record, "verdict"), FNM_EXTMATCH) == 0 && fnmatch(part, whole, 0) == 0;
    free(verdicts);
    free(keys);
    free(part);
    free(whole);
    return met;
}

/* The first line that is about the cell decides. Without one, it must be as on the healthy driver. */
static bool check_cell(const json_t *mutant, const json_t *record, const struct trace *control, bool *used,
                       struct error *error) {
    char *key = key_of(record);
    const char *healthy = get_string(record_with_key(control, key), "verdict"), *wanted = healthy;
    bool applies = false, ok = false;
    for (size_t i = 0; mutant_line(mutant, "expect", i) && !applies; i++) {
        ok = meets(mutant_line(mutant, "expect", i), record, key, &applies);
        used[i] |= applies;
        wanted = applies ? mutant_line(mutant, "expect", i) : healthy;
    }
    if (!applies)
        ok = strcmp(get_string(record, "verdict"), healthy) == 0;
    if (!ok)
        fail(error, "%s is %s (%.300s), max_ulp %g; expected: %s", key, get_string(record, "verdict"),
             get_string(record, "reason"), get_number(record, "max_ulp"), wanted);
    free(key);
    return ok;
}

static bool check_cells(const json_t *mutant, const struct trace *trace, const struct trace *control,
                        struct error *error) {
    const size_t lines = json_array_size(json_object_get(mutant, "expect"));
    bool *used = allocate(lines + 1, sizeof *used), ok = true;
    for (size_t i = 0; i < json_array_size(records_of(trace)) && ok; i++)
        ok = check_cell(mutant, json_array_get(records_of(trace), i), control, used, error);
    for (size_t i = 0; i < lines && ok; i++)
        if (!used[i])
            ok = fail(error, "no cell for: %s", mutant_line(mutant, "expect", i));
    free(used);
    return ok;
}

static int status_due(const json_t *mutant, const struct trace *trace) {
    if (mutant_line(mutant, "status", 0))
        return (int)strtol(mutant_line(mutant, "status", 0), NULL, 10);
    for (size_t i = 0; i < json_array_size(records_of(trace)); i++)
        if (!is_sound(get_string(json_array_get(records_of(trace), i), "verdict")))
            return 1;
    return 0;
}

/* Line breaks and indents count as one blank. */
static bool check_output(const json_t *mutant, const struct trace *trace, struct error *error) {
    struct strings words = strings_split(trace->output, " \n");
    char *flowed = strings_join(&words, " "), *safe = printable(flowed);
    bool ok = strcmp(flowed, safe) == 0 || fail(error, "the output holds control characters or is not UTF-8");
    for (size_t i = 0; mutant_line(mutant, "prints", i) && ok; i++)
        if (!strstr(flowed, mutant_line(mutant, "prints", i)))
            ok = fail(error, "the output lacks '%s'", mutant_line(mutant, "prints", i));
    for (size_t i = 0; mutant_line(mutant, "lacks", i) && ok; i++)
        if (strstr(flowed, mutant_line(mutant, "lacks", i)))
            ok = fail(error, "the output has '%s'", mutant_line(mutant, "lacks", i));
    strings_free(&words);
    free(flowed);
    free(safe);
    return ok;
}

bool mutant_check(const json_t *mutant, const struct trace *trace, const struct trace *control,
                  struct error *error) {
    const size_t cells = json_array_size(records_of(trace)), due = json_array_size(records_of(control));
    const int status = status_due(mutant, trace);
    if (control->status != 0 || due == 0)
        return fail(error, "the command gives status %d without the fault, so it proves nothing",
                    control->status);
    if (!trace->fired)
        return fail(error, "the fault never took effect: does the OpenCL loader support OPENCL_LAYERS?");
    if (!check_cells(mutant, trace, control, error))
        return false;
    if (trace->status != status)
        return fail(error, "exit status %d, not %d", trace->status, status);
    if (status != 2 && (cells < due || !get_bool(json_object_get(trace->results, "run"), "complete")))
        return fail(error, "the results have %zu of %zu cells, or are not complete", cells, due);
    if (trace->litter)
        return fail(error, "%s was left in the working directory", trace->litter);
    return check_output(mutant, trace, error);
}
